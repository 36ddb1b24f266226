package gittrack

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/internal/admit"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/gitplan"
	"github.com/tenure-operator/tenure/internal/gitsource"
	"github.com/tenure-operator/tenure/internal/manifest"
)

// validate checks a track with the code that will run it.
func validate(track gittrackv1.Track) field.ErrorList {
	path, spec, namespace := field.NewPath("spec"), track.TrackSpec(), track.GetNamespace()
	_, badInterval := gitplan.Interval(spec)
	faults := slices.Concat(
		admit.Account(path, spec.Account, namespace),
		checkRepository(path, spec),
		checkDeployKey(path.Child("deployKey"), spec.DeployKey, namespace),
		invalid(path.Child("reference"), spec.Reference, gitsource.ValidateReference(spec.Reference)),
		invalid(path.Child("interval"), spec.Interval, badInterval),
		invalid(path.Child("subPath"), spec.SubPath, manifest.ValidateSubPath(spec.SubPath)),
		checkGlobs(path.Child("include"), spec.Include),
		checkGlobs(path.Child("exclude"), spec.Exclude),
		checkNamespace(path.Child("targetNamespace"), spec.TargetNamespace, namespace),
		admit.MaxDeletions(path.Child("maxDeletions"), spec.MaxDeletions),
	)
	for i, rule := range spec.IgnoreFields {
		faults = append(faults, checkIgnoreRule(path.Child("ignoreFields").Index(i), rule)...)
	}
	return faults
}

func checkRepository(path *field.Path, spec *gittrackv1.GitTrackSpec) field.ErrorList {
	address, err := gitsource.ParseAddress(spec.Repository)
	switch {
	case err != nil:
		// The address may hold a password.
		return field.ErrorList{field.Invalid(path.Child("repository"), field.OmitValueType{}, err.Error())}
	case spec.DeployKey == nil && address.IsSSH():
		return field.ErrorList{field.Required(path.Child("deployKey"), "an SSH address needs a key: name a Secret that has identity and known_hosts")}
	case spec.DeployKey == nil:
		return nil
	}
	if err := address.CheckKeyType(gitsource.KeyType(spec.DeployKey.Type)); err != nil {
		return field.ErrorList{field.Forbidden(path.Child("deployKey"), err.Error())}
	}
	return nil
}

func checkDeployKey(path *field.Path, key *gittrackv1.DeployKey, namespace string) field.ErrorList {
	if key == nil {
		return nil
	}
	faults := slices.Concat(
		admit.Name(path.Child("secretName"), key.SecretName, validation.IsDNS1123Subdomain),
		admit.Name(path.Child("key"), key.Key, validation.IsConfigMapKey),
		checkNamespace(path.Child("secretNamespace"), key.SecretNamespace, namespace),
	)
	if namespace == "" && key.SecretNamespace == "" {
		faults = append(faults, field.Required(path.Child("secretNamespace"), "a ClusterGitTrack has no namespace of its own: say where the Secret is"))
	}
	return faults
}

// checkNamespace checks a field that names a namespace. own is the track's, and empty if it has none.
func checkNamespace(path *field.Path, given, own string) field.ErrorList {
	if given != "" && own != "" && given != own {
		return field.ErrorList{field.Invalid(path, given,
			fmt.Sprintf("a GitTrack reaches only its own namespace, %q: remove this field, or use a ClusterGitTrack", own))}
	}
	return admit.Name(path, given, validation.IsDNS1123Label)
}

func checkGlobs(path *field.Path, globs []string) (faults field.ErrorList) {
	for i, glob := range globs {
		faults = append(faults, invalid(path.Index(i), glob, manifest.ValidateGlob(glob))...)
	}
	return faults
}

func checkIgnoreRule(path *field.Path, rule gittrackv1.IgnoreRule) field.ErrorList {
	faults := slices.Concat(
		admit.Name(path.Child("group"), rule.Group, validation.IsDNS1123Subdomain),
		admit.Name(path.Child("namespace"), rule.Namespace, validation.IsDNS1123Label),
	)
	if strings.ContainsAny(rule.Kind, "*?./") {
		faults = append(faults, field.Invalid(path.Child("kind"), rule.Kind, "give one kind, such as Deployment, or leave it out to match all"))
	}
	if strings.ContainsAny(rule.Name, "*?") {
		faults = append(faults, field.Invalid(path.Child("name"), rule.Name, "give one exact name, or leave it out to match all"))
	}
	for i, pointer := range rule.Paths {
		_, err := apply.ParsePath(pointer)
		faults = append(faults, invalid(path.Child("paths").Index(i), pointer, err)...)
	}
	return faults
}

func invalid(path *field.Path, value string, err error) field.ErrorList {
	if err == nil {
		return nil
	}
	return field.ErrorList{field.Invalid(path, value, err.Error())}
}
