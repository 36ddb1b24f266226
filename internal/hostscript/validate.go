package hostscript

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/tenure-operator/tenure/apis/installer/v1alpha1"
)

// Values go on into systemd units and TOML files, so they are held to characters that mean nothing in either.
const hostPattern = `([A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?|\[[0-9A-Fa-f:]+\])(:[0-9]{1,5})?`

var (
	addressPattern    = regexp.MustCompile(`^[A-Za-z0-9]+://[A-Za-z0-9._~:/+\[\]-]+$`)
	registryPattern   = regexp.MustCompile(`^(_default|` + hostPattern + `)$`)
	repositoryPattern = regexp.MustCompile(`^` + hostPattern + `(/[a-z0-9]+([._-]+[a-z0-9]+)*)*/?$`)
	noProxyPattern    = regexp.MustCompile(`^[A-Za-z0-9._:/*\[\]-]+$`)

	oldestContainerd = version.MustParseSemantic("1.7.0")
	// Older kubelets may need the CRI version that containerd 2 dropped. A bundle brings its own containerd.
	oldestFromReleases = version.MustParseSemantic("1.26.0")
)

// Validate checks every value that reaches a script. It does not judge the host, which may come from a machine.
func Validate(spec *v1alpha1.K8sInstallerConfigSpec, path *field.Path) field.ErrorList {
	errs := slices.Concat(
		validateVersions(spec, path),
		validateSource(spec, path),
		validateProxy(spec.Proxy, path.Child("proxy")),
		validateRegistryMirrors(spec.RegistryMirrors, path.Child("registryMirrors")),
	)
	if spec.Host != nil && spec.KubernetesVersion == "" {
		errs = append(errs, field.Required(path.Child("kubernetesVersion"), "a host needs the release to install, such as v1.34.3"))
	}
	return errs
}

func validateVersions(spec *v1alpha1.K8sInstallerConfigSpec, path *field.Path) field.ErrorList {
	oldest := oldestFromReleases
	if spec.BundleRepo != "" {
		oldest = nil
	}
	errs := validateVersion(spec.KubernetesVersion, "v1.34.3", oldest, path.Child("kubernetesVersion"))
	if chosen := spec.Versions; chosen != nil {
		path = path.Child("versions")
		errs = slices.Concat(errs,
			validateVersion(chosen.Containerd, defaultContainerd, oldestContainerd, path.Child("containerd")),
			validateVersion(chosen.Runc, defaultRunc, nil, path.Child("runc")),
			validateVersion(chosen.CNIPlugins, defaultCNIPlugins, nil, path.Child("cniPlugins")),
			validateVersion(chosen.Crictl, "v1.34.0", nil, path.Child("crictl")),
		)
	}
	return errs
}

func validateVersion(text, example string, oldest *version.Version, path *field.Path) field.ErrorList {
	if text == "" {
		return nil
	}
	parsed, err := version.ParseSemantic(text)
	switch {
	case err != nil:
		return invalid(path, text, "is not a release; give all three numbers, such as "+example)
	case oldest != nil && parsed.LessThan(oldest):
		return invalid(path, text, "is too old; use v"+oldest.String()+" or newer")
	}
	return nil
}

func validateSource(spec *v1alpha1.K8sInstallerConfigSpec, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	if spec.BundleType != "" && spec.BundleType != v1alpha1.BundleTypeK8s {
		errs = append(errs, field.NotSupported(path.Child("bundleType"), spec.BundleType, []string{v1alpha1.BundleTypeK8s}))
	}
	if spec.Mirror != "" {
		errs = append(errs, validateMirror(spec.Mirror, path.Child("mirror"))...)
	}
	if spec.BundleRepo == "" {
		return errs
	}
	if strings.Contains(spec.BundleRepo, "@") {
		errs = append(errs, field.Forbidden(path.Child("bundleRepo"), "may hold no credential and no digest"))
	} else if !repositoryPattern.MatchString(spec.BundleRepo) {
		errs = append(errs, field.Invalid(path.Child("bundleRepo"), spec.BundleRepo,
			"is not the start of an image's name; give it with no scheme and no tag, such as registry.example.com/byoh"))
	}
	const unused = "has no effect on a bundle; remove it or bundleRepo"
	if spec.Mirror != "" {
		errs = append(errs, field.Forbidden(path.Child("mirror"), unused))
	}
	if spec.Versions != nil && *spec.Versions != (v1alpha1.ComponentVersions{}) {
		errs = append(errs, field.Forbidden(path.Child("versions"), unused))
	}
	return errs
}

func validateMirror(text string, path *field.Path) field.ErrorList {
	address, errs := parseAddress(text, path)
	if errs == nil && address.Scheme == "http" && !isLoopback(address) {
		return invalid(path, text, "over plain HTTP a file and its checksum can both be forged; "+
			"use https://, and have the hosts trust the mirror's certificate")
	}
	return errs
}

func validateProxy(proxy *v1alpha1.Proxy, path *field.Path) field.ErrorList {
	if proxy == nil {
		return nil
	}
	var errs field.ErrorList
	for _, setting := range []entry{{"httpProxy", proxy.HTTPProxy}, {"httpsProxy", proxy.HTTPSProxy}} {
		if setting.value != "" {
			_, addressErrs := parseAddress(setting.value, path.Child(setting.key))
			errs = append(errs, addressErrs...)
		}
	}
	for i, host := range proxy.NoProxy {
		if !noProxyPattern.MatchString(host) {
			errs = append(errs, field.Invalid(path.Child("noProxy").Index(i), host,
				"is not a host, a domain or a network; give one an entry, such as .example.com or 10.0.0.0/8"))
		}
	}
	return errs
}

func validateRegistryMirrors(mirrors []v1alpha1.RegistryMirror, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	for i, mirror := range mirrors {
		if !registryPattern.MatchString(mirror.Registry) {
			errs = append(errs, field.Invalid(path.Index(i).Child("registry"), mirror.Registry,
				"is not a registry; give a host with no scheme and no path, such as docker.io, or _default"))
		}
		for j, endpoint := range mirror.Endpoints {
			at := path.Index(i).Child("endpoints").Index(j)
			_, addressErrs := parseAddress(endpoint, at)
			errs = append(errs, addressErrs...)
			if addressErrs == nil && slices.Contains(mirror.Endpoints[:j], endpoint) {
				errs = append(errs, field.Duplicate(at, endpoint))
			}
		}
	}
	return errs
}

func parseAddress(text string, path *field.Path) (*url.URL, field.ErrorList) {
	// These errors leave the value out, so that the secret is not repeated in a log.
	if strings.ContainsAny(text, "@?") {
		return nil, field.ErrorList{field.Forbidden(path, "may hold no credential and no query, because every host can read every script")}
	}
	address, err := url.Parse(text)
	if err != nil || !addressPattern.MatchString(text) || address.Hostname() == "" ||
		address.Scheme != "http" && address.Scheme != "https" {
		return nil, invalid(path, text, "is not a plain address; give one such as https://host.example.com:8443/path")
	}
	return address, nil
}

func invalid(path *field.Path, value, detail string) field.ErrorList {
	return field.ErrorList{field.Invalid(path, value, detail)}
}
