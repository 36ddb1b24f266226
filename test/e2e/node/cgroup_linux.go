//go:build e2e

package node

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

const cgroupRoot = "/sys/fs/cgroup"

// hierarchy is a tree of cgroups. With cgroup v2 there is one, and it names no controllers.
type hierarchy struct {
	controllers string
	// parent is the cgroup under which the node gets its own.
	parent string
}

func hierarchies() ([]hierarchy, error) {
	if _, err := os.Stat(cgroupRoot + "/cgroup.controllers"); err == nil {
		// Only the root may both hold processes and hand controllers down.
		return []hierarchy{{parent: cgroupRoot}}, nil
	}
	memberships, err := os.ReadFile("/proc/self/cgroup")
	var found []hierarchy
	for line := range strings.SplitSeq(strings.TrimSpace(string(memberships)), "\n") {
		if fields := strings.SplitN(line, ":", 3); len(fields) == 3 && fields[1] != "" && !strings.HasPrefix(fields[1], "name=") {
			found = append(found, hierarchy{fields[1], filepath.Join(cgroupRoot, fields[1], fields[2])})
		}
	}
	return found, err
}

// joinCgroups moves this process into a new cgroup in every hierarchy.
func joinCgroups(name string) error {
	all, err := hierarchies()
	for _, h := range all {
		group := filepath.Join(h.parent, name)
		err = errors.Join(err, os.Mkdir(group, 0o755))
		if h.controllers == "cpuset" { // It starts with no processor and no memory node.
			for _, file := range []string{"cpuset.cpus", "cpuset.mems"} {
				value, readErr := os.ReadFile(filepath.Join(h.parent, file))
				err = errors.Join(err, readErr, write(filepath.Join(group, file), string(value)))
			}
		}
		err = errors.Join(err, write(group+"/cgroup.procs", "0"))
	}
	return err
}

// mountCgroups shows the node's own cgroups as the whole of each hierarchy.
func mountCgroups(all []hierarchy) error {
	if all[0].controllers == "" {
		return errors.Join(mount("cgroup2", cgroupRoot, ""), delegateControllers())
	}
	err := mount("tmpfs", cgroupRoot, "")
	for _, h := range all {
		target := filepath.Join(cgroupRoot, h.controllers)
		err = errors.Join(err, os.Mkdir(target, 0o755), mount("cgroup", target, h.controllers))
	}
	return err
}

// delegateControllers lets containers have cgroup v2 controllers, for which their parent must hold no process.
func delegateControllers() error {
	available, err := os.ReadFile(cgroupRoot + "/cgroup.controllers")
	err = errors.Join(err, os.Mkdir(cgroupRoot+"/init", 0o755), write(cgroupRoot+"/init/cgroup.procs", "0"))
	for controller := range strings.FieldsSeq(string(available)) {
		err = errors.Join(err, write(cgroupRoot+"/cgroup.subtree_control", "+"+controller))
	}
	return err
}

// removeCgroups removes what joinCgroups and the node's containers made, once their processes have ended.
func removeCgroups(name string) {
	all, _ := hierarchies()
	for _, h := range all {
		var groups []string
		_ = filepath.WalkDir(filepath.Join(h.parent, name), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				groups = append(groups, path)
			}
			return nil
		})
		for _, group := range slices.Backward(groups) {
			_ = syscall.Rmdir(group)
		}
	}
}
