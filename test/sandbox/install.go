package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const installation = "installation.yaml"

// notApplied are the kinds that envtest installs, and the Deployment, for which the manager process stands in.
var notApplied = []string{
	"CustomResourceDefinition", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "Deployment",
}

func (s *Sandbox) renderInstallation(ctx context.Context) error {
	base := filepath.Join(s.Root, "config", "default")
	out, err := exec.CommandContext(ctx, s.programs.kubectl(), "kustomize", base, "--output", s.path(installation)).CombinedOutput()
	if err != nil {
		return fmt.Errorf("building %s: %w\n%s", base, err, out)
	}
	return nil
}

func (s *Sandbox) install(ctx context.Context) error {
	text, err := os.ReadFile(s.path(installation))
	if err != nil {
		return err
	}
	objects, err := decode(string(text))
	if err != nil {
		return err
	}
	return s.applyAll(ctx, "", slices.DeleteFunc(objects, func(object *unstructured.Unstructured) bool {
		return slices.Contains(notApplied, object.GetKind())
	}))
}

const lastPolicy = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: sandbox-probe}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], resources: [configmaps], resourceNames: [sandbox-probe], operations: [CREATE]}
  validations: [{expression: "false", message: in force}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: sandbox-probe}
spec: {policyName: sandbox-probe, validationActions: [Deny]}
`

// awaitAdmission waits until Tenure's admission policies are in force. The API server loads policies in order,
// a moment after they are stored, and does not say when. So this adds one more, and waits for that to bite.
func (s *Sandbox) awaitAdmission(ctx context.Context) error {
	objects, err := decode(lastPolicy)
	if err != nil {
		return err
	}
	if err := s.applyAll(ctx, "", objects); err != nil {
		return err
	}
	err = poll(ctx, func() error {
		probe := &corev1.ConfigMap{Namespace: "default", Name: "sandbox-probe"}
		if err := s.Client.Create(ctx, probe, client.DryRunAll); err == nil || !strings.Contains(err.Error(), "in force") {
			return fmt.Errorf("admission policies are not in force: %v", err) //nolint:errorlint // It may be nil.
		}
		return nil
	})
	for _, object := range objects {
		err = errors.Join(err, s.Client.Delete(ctx, object))
	}
	return err
}
