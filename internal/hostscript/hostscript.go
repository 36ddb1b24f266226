// Package hostscript renders the scripts that install Kubernetes' programs on a host and remove them again.
//
// A script is a few quoted settings followed by fixed parts from the scripts folder, so no value ever stands in code.
package hostscript

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"unicode"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/tenure-operator/tenure/apis/installer/v1alpha1"
)

// DefaultDownloadPath is where BYOH's agent keeps downloads unless it is told otherwise.
const DefaultDownloadPath = "/var/lib/byoh/bundles"

// maxScriptBytes leaves room for the download path: the agent passes a script as one argument, which Linux
// limits to 128 KiB.
const maxScriptBytes = 120 << 10

//go:embed scripts
var parts embed.FS

var (
	firstWithoutConntrack = version.MajorMinor(1, 32)
	firstWithoutCgroupV1  = version.MajorMinor(1, 35)
)

// Scripts is a matching pair, each still with {{.BundleDownloadPath}} for BYOH's agent or Expand to fill in.
type Scripts struct{ Install, Uninstall string }

// Digest identifies the text of both scripts.
func (s Scripts) Digest() string {
	sum := sha256.Sum256([]byte(s.Install + "\x00" + s.Uninstall))
	return hex.EncodeToString(sum[:16])
}

// Render gives the scripts for spec, whose host and kubernetesVersion must be set.
// For a host that has none, the error is an *UnsupportedError.
func Render(spec *v1alpha1.K8sInstallerConfigSpec) (Scripts, error) {
	if spec.Host == nil {
		return Scripts{}, errors.New("there is no host to render scripts for")
	}
	if errs := Validate(spec, field.NewPath("spec")); len(errs) > 0 {
		return Scripts{}, errs.ToAggregate()
	}
	sys, arch, err := identify(*spec.Host, spec.BundleRepo != "")
	if err != nil {
		return Scripts{}, err
	}

	var forInstall, forUninstall settings
	hostSettings(&forInstall, spec, sys, arch)
	source := "release"
	if spec.BundleRepo != "" {
		source = "bundle"
		bundleSettings(&forInstall, spec.BundleRepo, sys, arch)
	} else {
		releaseSettings(&forInstall, spec, sys, arch)
	}
	forUninstall.set("BIN_DIR", sys.family.binDir)

	install, installErr := assemble("Installs Kubernetes on "+sys.name, &forInstall, "common", "files", sys.family.packages, source, "install")
	uninstall, uninstallErr := assemble("Undoes the install script on "+sys.name, &forUninstall, "common", sys.family.packages, "uninstall")
	return Scripts{Install: install, Uninstall: uninstall}, errors.Join(installErr, uninstallErr)
}

func hostSettings(s *settings, spec *v1alpha1.K8sInstallerConfigSpec, sys system, arch architecture) {
	kubernetes := version.MustParseGeneric(tag(spec.KubernetesVersion))
	tools := sys.family.tools
	if kubernetes.LessThan(firstWithoutConntrack) {
		tools = append(slices.Clip(tools), "conntrack="+sys.family.conntrack)
	}
	var hosts []entry
	for _, mirror := range spec.RegistryMirrors {
		hosts = append(hosts, entry{key: mirror.Registry, value: hostsFile(mirror.Endpoints)})
	}
	s.set("KUBERNETES_VERSION", tag(spec.KubernetesVersion))
	s.set("SYSTEM", sys.id)
	s.set("ARCHITECTURE", arch.name)
	s.set("BIN_DIR", sys.family.binDir)
	s.set("NEEDS_CGROUP_V2", strconv.FormatBool(kubernetes.AtLeast(firstWithoutCgroupV1)))
	s.list("TOOLS", tools)
	s.list("PROXY", proxyVariables(spec.Proxy))
	s.table("REGISTRY_HOSTS", hosts)
}

func assemble(title string, s *settings, names ...string) (string, error) {
	if s.err != nil {
		return "", s.err
	}
	sections := []string{
		"#!/bin/bash\n# " + title + ". Written by Tenure, and safe to run again.\n" +
			"set -euo pipefail\nshopt -s inherit_errexit nullglob\n",
		s.text.String(),
	}
	for _, name := range names {
		part, err := parts.ReadFile("scripts/" + name + ".bash")
		if err != nil {
			return "", err
		}
		sections = append(sections, string(part))
	}
	// Nothing runs before the last line, so a script that is cut short in a pipe does nothing.
	script := strings.Join(append(sections, "{ main; } </dev/null\n"), "\n")
	if len(script) > maxScriptBytes {
		return "", fmt.Errorf("the script has %d bytes, and BYOH's agent can run %d; shorten proxy.noProxy or registryMirrors",
			len(script), maxScriptBytes)
	}
	return script, nil
}

// Expand fills in the download path as BYOH's agent does, which gives a script that is ready to run.
func Expand(script, downloadPath string) (string, error) {
	if !path.IsAbs(downloadPath) || strings.ContainsFunc(downloadPath, unicode.IsControl) {
		return "", fmt.Errorf("the download path %q must be absolute, and hold no control character", downloadPath)
	}
	parsed, err := template.New("script").Option("missingkey=error").Parse(script)
	if err != nil {
		return "", err
	}
	var expanded strings.Builder
	err = parsed.Execute(&expanded, struct{ BundleDownloadPath string }{downloadPath})
	return expanded.String(), err
}
