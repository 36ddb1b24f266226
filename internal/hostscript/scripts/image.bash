add_packages() { fail "this system has no package manager, and its image lacks: $*"; }
remove_packages() { fail "this system has no package manager to remove: $*"; }
