package gittrack_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	"github.com/tenure-operator/tenure/test/sandbox"
)

func TestDefaultsAreStoredAndSurviveAnUpdateThatDropsThem(t *testing.T) {
	f := parallel(t, configMaps("app", 1))
	manifest := "{apiVersion: gittrack.tenure.dev/v1alpha1, kind: GitTrack, metadata: {name: %s}, spec: {repository: %q, suspend: true, %s}}"

	plain := sandbox.As[gittrackv1.GitTrack](t, sb.Apply(t, f.ns, fmt.Sprintf(manifest, "plain", f.repo.HTTPURL(), ""))[0])
	assert.Equal(t, spec{Repository: f.repo.HTTPURL(), Suspend: true, OwnershipMode: annotationMode, Interval: "1m", Prune: new(true)}, plain.Spec)

	sb.Apply(t, f.ns, fmt.Sprintf(manifest, "set", f.repo.HTTPURL(), "ownershipMode: OwnerReference, interval: 0s, prune: false"))
	set := sandbox.As[gittrackv1.GitTrack](t, sb.Apply(t, f.ns, fmt.Sprintf(manifest, "set", f.repo.HTTPURL(), ""))[0])
	assert.Equal(t, spec{Repository: f.repo.HTTPURL(), Suspend: true, OwnershipMode: referenceMode, Interval: "0s", Prune: new(false)}, set.Spec)
}

func TestABadSpecIsRefusedWithItsPathAndAHint(t *testing.T) {
	t.Parallel()
	ns := sb.Namespace(t)
	const https = "repository: 'https://127.0.0.1/shop.git', "
	for _, test := range []struct{ kind, spec, path, hint string }{
		{"GitTrack", "repository: 'file:///srv/shop'", "spec.repository", "file://"},
		{"GitTrack", "repository: 'https://me:hunter2@127.0.0.1/shop.git'", "spec.repository", "deployKey"},
		{"GitTrack", "repository: 'http://127.0.0.1/shop.git', deployKey: {secretName: key}", "spec.deployKey", "plain HTTP"},
		{"GitTrack", "repository: 'git@127.0.0.1:shop.git'", "spec.deployKey", "known_hosts"},
		{"GitTrack", https + "deployKey: {secretName: key, type: SSH}", "spec.deployKey", "HTTPBasicAuth"},
		{"GitTrack", https + "deployKey: {secretName: key, secretNamespace: default}", "spec.deployKey.secretNamespace", "only its own"},
		{"ClusterGitTrack", https + "deployKey: {secretName: key}", "spec.deployKey.secretNamespace", "say where"},
		{"ClusterGitTrack", https + "serviceAccountName: deployer", "spec.serviceAccountNamespace", "say where"},
		{"GitTrack", https + "reference: main~1", "spec.reference", "a branch, a tag"},
		{"GitTrack", https + "subPath: ../other", "spec.subPath", `".."`},
		{"GitTrack", https + "subpath: app", "spec.subpath", "did you mean subPath?"},
		{"GitTrack", https + "dryrun: true", "spec.dryrun", "did you mean dryRun?"},
		{"GitTrack", https + "path: ./app", "spec.path", "subPath"},
		{"GitTrack", https + "interval: '30'", "spec.interval", "30s"},
		{"GitTrack", https + "interval: 10ms", "spec.interval", "not a duration"},
		{"GitTrack", https + "exclude: ['!keep']", "spec.exclude[0]", "include"},
		{"GitTrack", https + "targetNamespace: default", "spec.targetNamespace", "ClusterGitTrack"},
		{"GitTrack", https + "maxDeletions: 150%", "spec.maxDeletions", "percentage"},
		{"GitTrack", https + "ownershipMode: annotation", "spec.ownershipMode", `"Annotation"`},
		{"GitTrack", https + "ignoreFields: [{paths: [spec.replicas]}]", "spec.ignoreFields[0].paths[0]", "/spec/replicas"},
		{"GitTrack", https + "ignoreFields: [{knid: Job, paths: [/spec]}]", "spec.ignoreFields[0].knid", "did you mean kind?"},
	} {
		track := &unstructured.Unstructured{}
		require.NoError(t, yaml.Unmarshal(fmt.Appendf(nil, "{apiVersion: gittrack.tenure.dev/v1alpha1, kind: %s, metadata: {name: bad, namespace: %s}, spec: {%s}}", test.kind, ns, test.spec), track))

		err := sb.Client.Create(t.Context(), track, client.DryRunAll)

		require.ErrorContains(t, err, test.path+":", test.spec)
		require.ErrorContains(t, err, test.hint)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestTheSamplesAreAccepted(t *testing.T) {
	t.Parallel()
	output := sb.Kubectl(t, "apply", "--dry-run=server", "-f", filepath.Join("config", "samples", "gittrack"))
	assert.Contains(t, output, "gittrack.gittrack.tenure.dev/shop created")
	assert.Contains(t, output, "clustergittrack.gittrack.tenure.dev/platform created")
}
