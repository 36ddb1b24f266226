package hostscript

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tenure-operator/tenure/apis/installer/v1alpha1"
)

// family is what the systems with one package manager share.
type family struct {
	// packages is the script part that adds and removes packages.
	packages string
	binDir   string
	// kubeletDefaults is the file in which admins of this family set KUBELET_EXTRA_ARGS.
	kubeletDefaults string
	// tools are installed when missing. Each is COMMAND=PACKAGE.
	tools []string
	// conntrack is the package of that command, without which older releases of kubeadm refuse to start.
	conntrack string
}

var (
	debian = &family{
		packages: "apt", binDir: "/usr/local/bin", kubeletDefaults: "/etc/default/kubelet", conntrack: "conntrack",
		tools: []string{"curl=curl", "update-ca-certificates=ca-certificates", "ip=iproute2", "iptables=iptables", "modprobe=kmod"},
	}
	enterpriseLinux = &family{
		packages: "dnf", binDir: "/usr/local/bin", kubeletDefaults: "/etc/sysconfig/kubelet", conntrack: "conntrack-tools",
		tools: []string{"curl=curl-minimal", "tar=tar", "gzip=gzip", "find=findutils", "ip=iproute", "iptables=iptables-nft", "modprobe=kmod"},
	}
	// Flatcar's /usr is read-only.
	flatcar = &family{
		packages: "image", binDir: "/opt/bin", kubeletDefaults: "/etc/default/kubelet", conntrack: "conntrack",
		tools: []string{"curl=curl", "ip=ip", "iptables=iptables"},
	}
)

// system is one supported operating system.
type system struct {
	name string
	// id is ID in os-release, which the script checks before it changes anything.
	id string
	// prettyName matches PRETTY_NAME in os-release.
	prettyName *regexp.Regexp
	family     *family
	// bundle is the system's part of a bundle's name. Bundles hold Debian packages, so other families have none.
	bundle string
	// staticContainerd is set where glibc may be older than the 2.35 that containerd's usual build needs.
	staticContainerd bool
}

var systems = []system{
	{name: "Ubuntu 20.04", id: "ubuntu", prettyName: begins(`Ubuntu 20\.04`), family: debian, bundle: "ubuntu_20.04.1", staticContainerd: true},
	{name: "Ubuntu 22.04", id: "ubuntu", prettyName: begins(`Ubuntu 22\.04`), family: debian, bundle: "ubuntu_22.04"},
	{name: "Ubuntu 24.04", id: "ubuntu", prettyName: begins(`Ubuntu 24\.04`), family: debian, bundle: "ubuntu_24.04"},
	{name: "Debian 12", id: "debian", prettyName: begins(`Debian( GNU/Linux)? 12`), family: debian, bundle: "debian_12"},
	{name: "Debian 13", id: "debian", prettyName: begins(`Debian( GNU/Linux)? 13`), family: debian, bundle: "debian_13"},
	{name: "RHEL 9", id: "rhel", prettyName: begins(`(RHEL|Red Hat Enterprise Linux) 9`), family: enterpriseLinux, staticContainerd: true},
	{name: "Rocky Linux 9", id: "rocky", prettyName: begins(`Rocky( Linux)? 9`), family: enterpriseLinux, staticContainerd: true},
	{name: "AlmaLinux 9", id: "almalinux", prettyName: begins(`Alma( ?Linux)? 9`), family: enterpriseLinux, staticContainerd: true},
	{name: "Flatcar", id: "flatcar", prettyName: begins(`Flatcar`), family: flatcar, staticContainerd: true},
}

func begins(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)^["'\s]*` + pattern + `\b`)
}

// architecture is one supported processor, by the name that release files use and the one that bundles do.
type architecture struct{ name, bundle string }

var (
	amd64         = architecture{name: "amd64", bundle: "x86-64"}
	arm64         = architecture{name: "arm64", bundle: "arm64"}
	architectures = map[string]architecture{"amd64": amd64, "x86_64": amd64, "x86-64": amd64, "arm64": arm64, "aarch64": arm64}
)

// UnsupportedError says that there are no scripts for a host, and for which hosts there are.
type UnsupportedError struct{ message string }

func (e *UnsupportedError) Error() string { return e.message }

func unsupported(format string, args ...any) error {
	return &UnsupportedError{message: fmt.Sprintf(format, args...)}
}

// Supports returns an *UnsupportedError if there are no scripts for host.
func Supports(host v1alpha1.Host, fromBundle bool) error {
	_, _, err := identify(host, fromBundle)
	return err
}

func identify(host v1alpha1.Host, fromBundle bool) (system, architecture, error) {
	sys, err := findSystem(host.OSImage, fromBundle)
	arch, known := architectures[strings.ToLower(strings.TrimSpace(host.Architecture))]
	if err == nil && !known {
		err = unsupported("there are no scripts for the architecture %q; the supported ones are amd64 and arm64", host.Architecture)
	}
	return sys, arch, err
}

func findSystem(osImage string, fromBundle bool) (system, error) {
	i := slices.IndexFunc(systems, func(s system) bool { return s.prettyName.MatchString(osImage) })
	if i < 0 {
		return system{}, unsupported("there are no scripts for the system %q; the supported ones are %s",
			osImage, systemNames(false))
	}
	if fromBundle && systems[i].bundle == "" {
		return system{}, unsupported("bundles hold Debian packages, which %q cannot install; remove bundleRepo "+
			"to install the release files, or use one of %s", osImage, systemNames(true))
	}
	return systems[i], nil
}

func systemNames(withBundle bool) string {
	var names []string
	for _, s := range systems {
		if !withBundle || s.bundle != "" {
			names = append(names, s.name)
		}
	}
	return strings.Join(names, ", ")
}
