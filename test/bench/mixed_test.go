//go:build bench

package bench

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/test/gitserver"
)

// appKinds are the objects of a small application. Each takes its name and a text of some length.
var appKinds = []string{
	`{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {text: %s}}`,
	`{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {text: %s}}`,
	`{apiVersion: v1, kind: ServiceAccount, metadata: {name: %s, annotations: {note: %.40s}}}`,
	`{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {clusterIP: None, selector: {app: %.40s}, ports: [{port: 80}]}}`,
	`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: %s}, rules: [{apiGroups: [""], resources: [pods], resourceNames: [%.40s], verbs: [get]}]}`,
	`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %[1]s}, spec: {replicas: 2, selector: {matchLabels: {app: %[1]s}}, template: {
		metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: web, image: example.com/web, env: [{name: NOTE, value: %.200[2]s}]}]}}}}`,
}

// app returns one object of each of appKinds, with texts from 64 bytes to 16 KiB.
func (r *run) app(namespace string, number int) []client.Object {
	r.T.Helper()
	sizes := rand.New(rand.NewPCG(1, uint64(number)))
	return times(len(appKinds), func(i int) client.Object {
		object := &unstructured.Unstructured{}
		text := fmt.Sprintf(appKinds[i], fmt.Sprintf("app-%d-%d", number, i), strings.Repeat("x", 64<<sizes.IntN(9)))
		require.NoError(r.T, yaml.Unmarshal([]byte(text), object))
		object.SetNamespace(namespace)
		return object
	})
}

func (r *run) apps(count int) []client.Object {
	r.T.Helper()
	namespace := r.Namespace(r.T)
	var all []client.Object
	for i := range count {
		all = append(all, r.app(namespace, i)...)
	}
	return all
}

func TestGitTrackOfMixedKinds(t *testing.T) {
	count := scaled(300)
	compare(t, scenario{
		Sandbox: withTracks,
		Bare: func(r *run) {
			requests := r.Applies(bareTrack, r.apps(count)...)
			r.Baseline(func() { r.Send(requests) })
		},
		Operator: func(r *run) {
			all, repo := r.apps(count), gitserver.New(r.T).Create("bench")
			repo.Commit(r.filesOf(all...))
			track := &gittrackv1.GitTrack{Namespace: all[0].GetNamespace(), Name: "bench", Spec: trackSpec(repo)}
			r.Measure(fmt.Sprintf("First sync of %d files of mixed kinds and sizes", len(all)), target{Ratio: 1.5}, func() { r.sync(track) })
		},
	})
}
