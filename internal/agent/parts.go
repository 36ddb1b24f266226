package agent

import (
	"cmp"
	"encoding/base64"
	"maps"
	"path"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/ownership"
	"github.com/tenure-operator/tenure/internal/status"
)

// Names in a run's pods.
const (
	// Container is the one that runs the command.
	Container = "agent"
	// Workspace is where the scratch volume and the files are mounted.
	Workspace = "/workspace"
	// ScratchVolume is the volume of the workspace.
	ScratchVolume = "tenure-scratch"
	// FilesVolume is the volume of the files' Secret.
	FilesVolume = "tenure-files"
)

const (
	// nonRoot is the user that distroless images run as.
	nonRoot int64 = 65532
	// fileMode lets any user run a script.
	fileMode int32 = 0o555
)

var (
	actionKind = installer.GroupVersion.WithKind("AgentAction")
	claimKind  = corev1.SchemeGroupVersion.WithKind("PersistentVolumeClaim")

	// JobKind is the kind of a run's Job.
	JobKind = batchv1.SchemeGroupVersion.WithKind("Job")
	// PartKinds lists the kinds that a run is made of.
	PartKinds = []schema.GroupVersionKind{kinds.Secret, claimKind, JobKind}
)

// IsPart reports whether obj is of a kind that runs are made of.
func IsPart(obj shared.Identified) bool {
	return slices.Contains(PartKinds, obj.GetObjectKind().GroupVersionKind())
}

// Owner names the action as the owner of its parts.
func Owner(action *installer.AgentAction) shared.ObjectRef {
	return shared.ObjectRef{Group: actionKind.Group, Kind: actionKind.Kind, Namespace: action.Namespace, Name: action.Name}
}

// Parts returns the objects of one run, in the order in which to make them, which has the Job last.
//
// They are made with the operator's rights, for an author who may only be able to create Jobs. So the author
// chooses neither their names nor their labels and annotations, by which other controllers pick up Secrets,
// and the claim asks for no more than a pod's own ephemeral volume could.
func Parts(action *installer.AgentAction, config installer.AgentConfigSpec, name string) ([]client.Object, error) {
	if action.Spec.Image == "" && config.Image == "" {
		return nil, status.Waiting(installer.ReasonImageMissing, "there is no image to run: set spec.image here, or in AgentConfig %s", ConfigName(action))
	}
	var parts []client.Object
	add := func(kind schema.GroupVersionKind, part client.Object) {
		part.GetObjectKind().SetGroupVersionKind(kind)
		part.SetNamespace(action.Namespace)
		part.SetName(name)
		part.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(action, actionKind)})
		ownership.Mark(part, Owner(action))
		parts = append(parts, part)
	}

	if len(action.Spec.Files) > 0 {
		secret, err := filesSecret(action.Spec.Files)
		if err != nil {
			return nil, err
		}
		add(kinds.Secret, secret)
	}
	if config.VolumeSize != nil {
		add(claimKind, &corev1.PersistentVolumeClaim{Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes:      []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources:        corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: *config.VolumeSize}},
			StorageClassName: config.StorageClassName,
		}})
	}
	// The Job has no TTL of its own, which could take it while the operator is down and its outcome unread.
	add(JobKind, &batchv1.Job{Spec: batchv1.JobSpec{
		BackoffLimit:          cmp.Or(config.RetryLimit, new(int32(0))),
		ActiveDeadlineSeconds: config.ActiveDeadlineSeconds,
		PodReplacementPolicy:  new(batchv1.Failed), // Two attempts never overlap.
		Template: corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{
				Labels:      labels.Merge(config.PodLabels, labels.Set{shared.OwnerLabel: ownership.Label(Owner(action))}),
				Annotations: labels.Merge(config.PodAnnotations, labels.Set{shared.ActionAnnotation: action.Name}),
			},
			Spec: podSpec(action.Spec, config, name),
		},
	}})
	return parts, nil
}

func filesSecret(files map[string]string) (*corev1.Secret, error) {
	secret := &corev1.Secret{Type: corev1.SecretTypeOpaque, Immutable: new(true), Data: map[string][]byte{}}
	for name, encoded := range files {
		content, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil {
			return nil, status.Stalled(shared.ReasonInvalidSpec, "spec.files[%s] is not base64: %w", name, err)
		}
		secret.Data[name] = content
	}
	return secret, nil
}

func podSpec(spec installer.AgentActionSpec, config installer.AgentConfigSpec, name string) corev1.PodSpec {
	scratch := corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}
	if config.VolumeSize != nil {
		scratch = corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name}}
	}
	volumes := []corev1.Volume{{Name: ScratchVolume, VolumeSource: scratch}}
	if len(spec.Files) > 0 {
		files := &corev1.SecretVolumeSource{SecretName: name, DefaultMode: new(fileMode)}
		volumes = append(volumes, corev1.Volume{Name: FilesVolume, Secret: files})
	}
	return corev1.PodSpec{
		RestartPolicy:      corev1.RestartPolicyNever,
		ServiceAccountName: config.ServiceAccount,
		ImagePullSecrets:   config.ImagePullSecrets,
		NodeSelector:       config.NodeSelector,
		Tolerations:        config.Tolerations,
		Volumes:            append(volumes, spec.Volumes...),
		Containers:         []corev1.Container{container(spec, config)},
		SecurityContext: cmp.Or(config.PodSecurityContext, &corev1.PodSecurityContext{
			RunAsNonRoot:   new(true),
			RunAsUser:      new(nonRoot),
			RunAsGroup:     new(nonRoot),
			FSGroup:        new(nonRoot),
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		}),
	}
}

func container(spec installer.AgentActionSpec, config installer.AgentConfigSpec) corev1.Container {
	workingDir, mounts := "", []corev1.VolumeMount{{Name: ScratchVolume, MountPath: Workspace}}
	// Files are mounted one by one, so that the folder around them can be written to.
	for _, file := range slices.Sorted(maps.Keys(spec.Files)) {
		workingDir = Workspace
		mounts = append(mounts, corev1.VolumeMount{Name: FilesVolume, MountPath: path.Join(Workspace, file), SubPath: file, ReadOnly: true})
	}
	return corev1.Container{
		Name:            Container,
		Image:           cmp.Or(spec.Image, config.Image),
		ImagePullPolicy: config.PullPolicy,
		Command:         spec.Command,
		Args:            spec.Args,
		Env:             spec.Env,
		EnvFrom:         spec.EnvFrom,
		WorkingDir:      workingDir,
		VolumeMounts:    append(mounts, spec.VolumeMounts...),
		Resources:       config.Resources,
		SecurityContext: cmp.Or(config.SecurityContext, &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false),
			Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		}),
	}
}
