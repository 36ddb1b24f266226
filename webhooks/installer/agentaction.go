package installer

import (
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	installer "github.com/tenure-operator/tenure/apis/installer/v1alpha1"
	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/admit"
	"github.com/tenure-operator/tenure/internal/agent"
)

func (w Agents) validateAction(ctx context.Context, action, stored *installer.AgentAction) (admission.Warnings, field.ErrorList) {
	spec := field.NewPath("spec")
	if faults := checkActionSpec(spec, action.Spec); len(faults) > 0 {
		return nil, faults
	}
	if stored != nil && agent.SpecDigest(stored.Spec) == agent.SpecDigest(action.Spec) {
		return nil, nil // A TTL can be changed whatever has become of the config.
	}

	var warnings admission.Warnings
	if stored != nil && !agent.Due(stored) && action.Annotations[shared.RunAnnotation] == stored.Annotations[shared.RunAnnotation] {
		warnings = append(warnings, "this action has started, and an edit runs nothing: to run the new spec, give the annotation "+shared.RunAnnotation+" a new value")
	}
	if action.Spec.Image != "" && action.Spec.AgentConfig == nil {
		return warnings, nil
	}
	switch config, err := agent.Config(ctx, w.Configs, action); {
	case agent.IsConfigNotFound(err):
		return append(warnings, err.Error()), nil
	case err != nil:
		return nil, field.ErrorList{field.InternalError(spec.Child("agentConfig"), err)}
	case action.Spec.Image == "" && config.Image == "":
		return nil, field.ErrorList{field.Required(spec.Child("image"),
			fmt.Sprintf("no AgentConfig %q gives an image: set it here, or name a config that has one", agent.ConfigName(action)))}
	}
	return warnings, nil
}

// checkActionSpec finds the usual mistakes. The API server checks the rest of the pod before the run starts.
func checkActionSpec(spec *field.Path, action installer.AgentActionSpec) field.ErrorList {
	faults := slices.Concat(checkImage(spec, action.Image), checkFiles(spec.Child("files"), action.Files), checkVolumes(spec, action), checkConfigName(action))
	for i, variable := range action.Env {
		at := spec.Child("env").Index(i)
		if causes := validation.IsRelaxedEnvVarName(variable.Name); len(causes) > 0 {
			faults = append(faults, field.Invalid(at.Child("name"), variable.Name, strings.Join(causes, "; ")))
		}
		if variable.Value != "" && variable.ValueFrom != nil {
			faults = append(faults, field.Forbidden(at.Child("valueFrom"), "the variable has a value too: remove one of the two"))
		}
	}
	for i, source := range action.EnvFrom {
		if (source.SecretRef == nil) == (source.ConfigMapRef == nil) {
			faults = append(faults, field.Required(spec.Child("envFrom").Index(i), "give one of secretRef and configMapRef"))
		}
	}
	return faults
}

func checkConfigName(action installer.AgentActionSpec) field.ErrorList {
	if action.AgentConfig == nil || len(validation.IsDNS1123Subdomain(action.AgentConfig.Name)) == 0 {
		return nil
	}
	return field.ErrorList{field.Invalid(field.NewPath("spec", "agentConfig", "name"), action.AgentConfig.Name,
		"no AgentConfig can have this name: give the name of one in the action's own namespace")}
}

func checkImage(spec *field.Path, image string) field.ErrorList {
	if strings.ContainsAny(image, " \t\r\n") {
		return field.ErrorList{field.Invalid(spec.Child("image"), image, "an image's name has no white space: remove it")}
	}
	return nil
}

func checkFiles(files *field.Path, encoded map[string]string) field.ErrorList {
	var faults field.ErrorList
	size := 0
	for _, name := range slices.Sorted(maps.Keys(encoded)) {
		if causes := validation.IsConfigMapKey(name); len(causes) > 0 {
			faults = append(faults, field.Invalid(files.Key(name), name, "a file's name has no folder: "+strings.Join(causes, "; ")))
		}
		content, err := base64.StdEncoding.DecodeString(encoded[name])
		if err != nil {
			faults = append(faults, field.Invalid(files.Key(name), field.OmitValueType{}, err.Error()+": give the output of `base64 < FILE`"))
		}
		size += len(content)
	}
	if size > corev1.MaxSecretSize {
		faults = append(faults, field.Invalid(files, field.OmitValueType{},
			fmt.Sprintf("they hold %d bytes, and a Secret holds 1 MiB: put large files in the image or on a volume", size)))
	}
	return faults
}

func checkVolumes(spec *field.Path, action installer.AgentActionSpec) field.ErrorList {
	var faults field.ErrorList
	volumes := sets.New(agent.ScratchVolume)
	for i, volume := range action.Volumes {
		name := spec.Child("volumes").Index(i).Child("name")
		faults = append(faults, admit.Name(name, volume.Name, validation.IsDNS1123Label)...)
		if volume.Name == agent.ScratchVolume || volume.Name == agent.FilesVolume {
			faults = append(faults, field.Invalid(name, volume.Name, "Tenure adds a volume of this name: choose another"))
		}
		volumes.Insert(volume.Name)
	}

	taken := sets.New(agent.Workspace)
	for file := range action.Files {
		taken.Insert(path.Join(agent.Workspace, file))
	}
	for i, mount := range action.VolumeMounts {
		at, target := spec.Child("volumeMounts").Index(i), path.Join("/", mount.MountPath)
		if !volumes.Has(mount.Name) {
			faults = append(faults, field.Invalid(at.Child("name"), mount.Name, "spec.volumes has no volume of this name: add it"))
		}
		if taken.Has(target) {
			faults = append(faults, field.Invalid(at.Child("mountPath"), mount.MountPath, "the scratch volume, a file or another volume is mounted there: choose another path"))
		}
		taken.Insert(target)
	}
	return faults
}
