// Package plugin runs the real kubectl-tenure against the sandbox.
package plugin

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/resources"
	"github.com/tenure-operator/tenure/test/gitserver"
	"github.com/tenure-operator/tenure/test/sandbox"
)

var (
	sb = sandbox.New(sandbox.Options{Audit: true, Types: runtime.SchemeBuilder{resources.AddToScheme}})

	building sync.Once
	program  string
)

func TestMain(m *testing.M) { sb.Main(m) }

// outcome is how one call of the plugin ended.
type outcome struct {
	stdout, stderr string
	code           int
}

func (o outcome) String() string { return fmt.Sprintf("exit %d\n%s%s", o.code, o.stdout, o.stderr) }

// shop is one test's namespace, and who works in it.
type shop struct {
	*sandbox.Actor

	t         *testing.T
	namespace string
}

func newShop(t *testing.T) shop {
	t.Helper()
	building.Do(func() { program = sb.Build(t, "kubectl-tenure") })
	return shop{sb.Actor, t, sb.Namespace(t)}
}

// as gives the shop to a new user, who has the rules in its namespace.
func (s shop) as(rules ...rbacv1.PolicyRule) shop {
	s.Actor = sb.User(s.t, s.namespace, rules...)
	return s
}

func (s shop) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), program, append([]string{"--namespace=" + s.namespace}, args...)...)
	cmd.Env = append(cmd.Environ(), "KUBECONFIG="+s.Kubeconfig, "KUBECACHEDIR="+filepath.Join(sb.Dir, "cache"), "TZ=UTC", "TERM=xterm", "NO_COLOR=")
	return cmd
}

func (s shop) try(stdin string, args ...string) outcome {
	s.t.Helper()
	var stdout, stderr strings.Builder
	cmd := s.command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		require.NoError(s.t, err)
	}
	result := outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
	s.t.Logf("kubectl tenure %s: %.3000s", strings.Join(args, " "), result)
	return result
}

// tenure runs the plugin, which must exit with code, and returns all that it printed.
func (s shop) tenure(code int, args ...string) string {
	s.t.Helper()
	result := s.try("", args...)
	require.Equal(s.t, code, result.code)
	return result.stdout + result.stderr
}

// answer runs the plugin for its JSON.
func answer[T any](s shop, code int, stdin string, args ...string) *T {
	s.t.Helper()
	result, decoded := s.try(stdin, append(args, "-o", "json")...), new(T)
	require.Equal(s.t, code, result.code)
	require.NoError(s.t, json.Unmarshal([]byte(result.stdout), decoded))
	return decoded
}

func (s shop) ref(kind, name string) shared.ObjectRef {
	return shared.ObjectRef{Kind: kind, Namespace: s.namespace, Name: name}
}

func (s shop) apply(documents ...string) *unstructured.Unstructured {
	s.t.Helper()
	return s.Apply(s.t, s.namespace, strings.Join(documents, "\n---\n"))[0]
}

func (s shop) ready(document string) *unstructured.Unstructured {
	s.t.Helper()
	resource := s.apply(document)
	sb.AwaitReady(s.t, resource)
	return resource
}

func (s shop) configMaps() []string {
	s.t.Helper()
	var list corev1.ConfigMapList
	require.NoError(s.t, sb.Client.List(s.t.Context(), &list, client.InNamespace(s.namespace)))
	var names []string
	for _, item := range list.Items {
		if item.Name != "kube-root-ca.crt" {
			names = append(names, item.Name)
		}
	}
	return names
}

func configMap(name, labels, value string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s, labels: {%s}}\ndata: {value: %q}\n", name, labels, value)
}

// policy selects the ConfigMaps labelled scratch, every ten days.
func policy(name, more string) string {
	return fmt.Sprintf(`apiVersion: cleanup.tenure.dev/v1alpha1
kind: CleanupPolicy
metadata: {name: %s}
spec:
  schedule: "@every 240h"
  match: {any: [{resources: {kinds: [ConfigMap], selector: {matchLabels: {role: scratch}}}}]}
  %s
`, name, more)
}

func track(repository *gitserver.Repository, more string) string {
	return fmt.Sprintf("apiVersion: gittrack.tenure.dev/v1alpha1\nkind: GitTrack\nmetadata: {name: shop}\nspec: {repository: %q, interval: 0s, %s}\n", repository.HTTPURL(), more)
}

// manifests gives a file for each of count ConfigMaps, and their names.
func manifests(count int) (gitserver.Files, []string) {
	files, names := gitserver.Files{}, make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("item-%02d", i)
		files[names[i]+".yaml"] = configMap(names[i], "", "1")
	}
	return files, names
}
