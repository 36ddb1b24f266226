package gitplan

import (
	"cmp"
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/gitsource"
	"github.com/tenure-operator/tenure/internal/identity"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/lifetime"
	"github.com/tenure-operator/tenure/internal/manifest"
)

// Interval returns the time between two looks at the repository. Zero means that there are none.
func Interval(spec *gittrackv1.GitTrackSpec) (time.Duration, error) {
	if duration, err := time.ParseDuration(spec.Interval); err == nil && duration == 0 {
		return 0, nil
	}
	return lifetime.ParseDuration(spec.Interval)
}

// Folder says which files of a commit a track reads.
func Folder(spec *gittrackv1.GitTrackSpec) manifest.Options {
	return manifest.Options{SubPath: spec.SubPath, Include: spec.Include, Exclude: spec.Exclude}
}

// Selection is the same for two tracks, or two specs of one, only if they declare the same objects.
func Selection(track gittrackv1.Track) string {
	spec := track.TrackSpec()
	return fmt.Sprintf("%q", []any{track.GetNamespace(), spec.TargetNamespace, spec.Repository, spec.Reference, Folder(spec)})
}

// Repository is the same for the tracks that read one repository, by whichever protocol.
func Repository(track gittrackv1.Track) string {
	address, err := gitsource.ParseAddress(track.TrackSpec().Repository)
	if err != nil {
		return ""
	}
	return address.Repository()
}

// DeployKey names the Secret with a track's credentials, if it has one. A GitTrack's is in its own namespace.
func DeployKey(track gittrackv1.Track) (shared.ObjectRef, bool) {
	key := track.TrackSpec().DeployKey
	if key == nil {
		return shared.ObjectRef{}, false
	}
	return shared.ObjectRef{Kind: kinds.Secret.Kind, Namespace: cmp.Or(track.GetNamespace(), key.SecretNamespace), Name: key.SecretName}, true
}

// Credentials reads a track's deploy key. Without one, access is anonymous.
func Credentials(ctx context.Context, secrets client.Reader, track gittrackv1.Track, address gitsource.Address) (gitsource.Credentials, error) {
	ref, named := DeployKey(track)
	if !named {
		return gitsource.Credentials{}, nil
	}
	var secret corev1.Secret
	if err := secrets.Get(ctx, client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}, &secret); err != nil {
		return gitsource.Credentials{}, fmt.Errorf("reading the deploy key: %w", err)
	}
	key := track.TrackSpec().DeployKey
	return gitsource.CredentialsFromSecret(address, gitsource.KeyType(key.Type), key.Key, secret.Data)
}

// ApplyOptions says how a track applies, as actor.
func ApplyOptions(track gittrackv1.Track, actor identity.Actor) apply.Options {
	spec, owner := track.TrackSpec(), track.Ref()
	options := apply.Options{Owner: owner, Actor: actor, OnlyNamespace: owner.Namespace, Adoption: apply.AdoptUnmanaged, DryRun: spec.DryRun}
	options.Tenant = spec.ServiceAccountName != ""
	if spec.Adopt {
		options.Adoption = apply.AdoptAll
	}
	if spec.OwnershipMode == gittrackv1.OwnershipOwnerReference {
		options.OwnerReference = &metav1.OwnerReference{APIVersion: gittrackv1.GroupVersion.String(), Kind: owner.Kind, Name: owner.Name, UID: track.GetUID()}
	}
	return options
}
