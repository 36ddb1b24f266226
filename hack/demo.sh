#!/usr/bin/env bash
# A tour of Tenure on the sandbox. It checks everything that it says, and can be run again.
set -euo pipefail
cd "$(dirname "$0")/.."
export KUBECONFIG=$PWD/.sandbox/kubeconfig PATH=$PWD/bin:$PATH

samples=config/samples
scratch=$(mktemp -d)
repository=$scratch/git/shop
namespace=shop

say() { printf '\n== %s\n' "$*"; }
fail() { echo "The demo failed: $*" >&2; exit 1; }
k() { kubectl --namespace "$namespace" "$@"; }
field() { k get "$1" --output "jsonpath={$2}"; }

# show ARGUMENT... prints a kubectl command, and runs it.
show() {
  echo "\$ kubectl $*"
  k "$@" 2>&1 | sed 's/^./  &/'
}

# tenure STATUS WORDS ARGUMENT... prints a command of the plugin and runs it. It must exit with STATUS, and say WORDS.
tenure() {
  local status=0 output
  echo "\$ kubectl tenure ${*:3}"
  output=$(kubectl tenure "${@:3}" --namespace "$namespace" 2>&1) || status=$?
  printf '%s\n' "$output" | sed 's/^./  &/'
  [[ $status == "$1" && $output == *"$2"* ]] || fail "that should have said '$2' and exited with $1, not $status"
}

# expect OBJECT JSONPATH VALUE waits until a field has a value.
expect() {
  k wait "$1" --for "jsonpath={$2}=$3" --timeout 20s >/dev/null || fail "$2 of $1 is '$(field "$1" "$2")', not '$3'"
}

await() { k wait --timeout 20s --for "$@" >/dev/null || fail "waiting for $*"; }
uids() { k get configmaps --selector app=shop --output 'jsonpath={.items[*].metadata.uid}'; }

in_git() {
  GIT_CONFIG_GLOBAL=/dev/null git -C "$repository" -c user.name=demo -c user.email=demo@example.com "$@"
}

commit() { in_git add --all && in_git commit --quiet --message "$1"; }

prepare() {
  local count=1 name
  while kubectl get namespace "$namespace" >/dev/null 2>&1; do namespace=shop-$((++count)); done
  kubectl create namespace "$namespace" >/dev/null
  say "The commands of this tour run in the namespace $namespace."

  mkdir -p "$repository/production"
  in_git init --quiet --initial-branch main
  for name in cart catalog checkout mail payment search; do
    kubectl create configmap "$name" --from-literal tier=production --dry-run=client --output yaml |
      kubectl label --local --filename - app=shop --output yaml >"$repository/production/$name.yaml"
  done
  commit "Open the shop"

  mkfifo "$scratch/url"
  gitserver "$scratch/git" >"$scratch/url" &
  git_server=$!
  read -r git_url <"$scratch/url"
}

track() {
  say "A GitTrack keeps a namespace as a repository declares it. Admission fills in the defaults."
  sed "s|https://git.example.com/shop/deploy.git|$git_url/shop|" "$samples/gittrack/gittrack.yaml" | show apply --filename -
  await condition=Ready gittrack/shop
  expect gittrack/shop .spec.ownershipMode Annotation
  show get gittrack/shop --output custom-columns=MODE:.spec.ownershipMode,INTERVAL:.spec.interval,PRUNE:.spec.prune
  show get configmaps --selector app=shop
  [[ $(uids | wc -w) -eq 6 ]] || fail "the six ConfigMaps are not there"

  say "The plugin says who owns an object, and what would delete it."
  tenure 0 "at commit $(in_git rev-parse HEAD)" why configmap/cart

  say "What is deleted by hand comes straight back."
  show delete configmap/cart
  await create configmap/cart
  show get configmap/cart
}

hold() {
  say "A commit removes five of the six files. That looks like a mistake, so nothing is deleted."
  local before
  before=$(uids)
  in_git rm --quiet production/{catalog,checkout,mail,payment,search}.yaml
  commit "Tidy up"
  tenure 1 "5 to delete" plan gittrack/shop --from "$repository"
  tenure 1 "Held." run gittrack/shop
  expect gittrack/shop .status.held.count 5
  [[ $(uids) == "$before" ]] || fail "the held objects did not stay"

  say "This time it was meant. Without --yes, approve asks first."
  tenure 0 "ConfigMap/$namespace/search" approve gittrack/shop --yes
  before=$(uids)
  [[ $before == "$(field configmap/cart .metadata.uid)" ]] || fail "the approval did not take just the five"

  say "Deleting the track leaves its objects running."
  show delete gittrack/shop --cascade=foreground
  show get configmaps --selector app=shop
  [[ $(uids) == "$before" ]] || fail "the track took its objects with it"
}

cleanup() {
  say "A CleanupPolicy deletes what matches, and spares what is marked to be kept."
  local name schedule sample=$samples/cleanup/scratch-configmaps.yaml policy=cleanuppolicy/scratch-configmaps
  for name in notes draft ledger; do k create configmap "$name" >/dev/null; done
  k label configmaps notes draft ledger scratch=true >/dev/null
  show label configmap/ledger tenure.dev/keep=true
  tenure 1 "2 to delete, 1 spared" plan --filename "$sample"
  schedule=$(k apply --filename "$sample" --dry-run=server --output 'jsonpath={.spec.schedule}')
  [[ $schedule =~ ^[0-9]+\ \*\ \*\ \*\ \*$ ]] || fail "the schedule was not defaulted"

  # The default's tick could come at any moment of the tour, and take the ConfigMaps early. @every counts from creation.
  say "Its schedule would default to '$schedule'. This one is to run in an hour, or when it is asked to."
  k patch --local --filename "$sample" --type merge --patch '{"spec": {"schedule": "@every 1h"}}' --output yaml |
    show apply --filename -
  tenure 0 "ConfigMap/$namespace/notes" upcoming
  tenure 0 "deleted 2, spared 1" run $policy
  await delete configmap/notes configmap/draft
  expect $policy .status.lastRun.spared 1
  show get configmaps --selector scratch=true
  await create configmap/ledger

  say "A policy that could wipe a namespace by accident is refused."
  local refusal
  refusal=$(sed '/selector:/,$d' "$sample" | show apply --filename -) && fail "it was accepted"
  echo "$refusal" | grep -E '^\$|invalid' || fail "$refusal"
}

install() {
  say "A K8sInstallerConfig yields a Secret with a host's install and uninstall scripts."
  show apply --filename "$samples/installer/k8sinstallerconfig.yaml"
  await condition=Ready k8sinstallerconfig/edge-1
  expect k8sinstallerconfig/edge-1 .spec.bundleType k8s
  show get secret/edge-1
  [[ -n $(field secret/edge-1 .data.install) && -n $(field secret/edge-1 .data.uninstall) ]] || fail "a script is missing"

  say "An AgentAction gets its TTLs and starts its Job. The sandbox has no node, so the pod stays pending."
  show apply --filename "$samples/installer/agentaction.yaml"
  expect agentaction/migrate .spec.ttlSecondsAfterFinished 600
  expect agentaction/migrate .status.phase Pending
  show get agentaction/migrate --output custom-columns=TTL:.spec.ttlSecondsAfterFinished,AFTER-FAILURE:.spec.ttlSecondsAfterFailure
  show get jobs
  [[ -n $(k get jobs --output name) ]] || fail "there is no Job"
}

distribute() {
  say "A Distribution copies a Secret, a ConfigMap and a RoleBinding to each namespace that it selects."
  echo "\$ kubectl apply --filename $samples/installer/distribution.yaml"
  kubectl apply --filename "$samples/installer/distribution.yaml" | sed 's/^/  /'
  show label "namespace/$namespace" monitored=true
  await create secret/monitor-token configmap/monitor-endpoints rolebinding/monitor
  show get secret/monitor-token configmap/monitor-endpoints rolebinding/monitor --output name
}

trap 'kill ${git_server:+"$git_server"} 2>/dev/null || true; rm -rf "$scratch"' EXIT
prepare
track
hold
cleanup
install
distribute

say "Everything that Tenure now runs here, the most urgent first."
tenure 0 "CleanupPolicy/$namespace/scratch-configmaps" status

cat <<END

That took $SECONDS s. The sandbox is still up, and "make down" wipes it. To go on by yourself:

  export KUBECONFIG="$KUBECONFIG" PATH="$PWD/bin:\$PATH"
  kubectl tenure status --all-namespaces

docs/sandbox.md has more to try.
END
