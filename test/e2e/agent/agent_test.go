//go:build e2e

// Package agent_test runs actions as real pods, under the packaged chart.
package agent_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"log"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tenure-operator/tenure/test/e2e/node"
)

const patience = 3 * time.Minute

var cluster *node.Cluster

func TestMain(m *testing.M) {
	node.Main(func(c *node.Cluster) int {
		cluster = c
		if err := c.Install(context.Background()); err != nil {
			log.Print(err)
			return 1
		}
		return m.Run()
	})
}

// site is a namespace that enforces the restricted Pod Security level, with one action named "work".
type site struct {
	t         *testing.T
	namespace string
}

// run starts a script. config and action are further fields of the two specs, each followed by a comma.
func run(t *testing.T, namespace, config, action, script string) site {
	t.Helper()
	cluster.LogOnFailure(t)
	t.Cleanup(func() { cluster.Kubectl(t, "delete", "namespace", namespace, "--wait=false") })
	cluster.Apply(t, fmt.Sprintf(`
apiVersion: v1
kind: Namespace
metadata: {name: %[1]s, labels: {pod-security.kubernetes.io/enforce: restricted}}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: worker, namespace: %[1]s}
---
apiVersion: installer.tenure.dev/v1alpha1
kind: AgentConfig
metadata: {name: default, namespace: %[1]s}
spec: {%[2]s serviceAccount: worker, image: %[3]q}
---
apiVersion: installer.tenure.dev/v1alpha1
kind: AgentAction
metadata: {name: work, namespace: %[1]s}
spec: {%[4]s command: [./run.sh], files: {run.sh: %[5]s}}`,
		namespace, config, cluster.Busybox, action, base64.StdEncoding.EncodeToString([]byte("#!/bin/sh\nset -e\n"+script))))
	return site{t, namespace}
}

func (s site) kubectl(args ...string) string {
	s.t.Helper()
	return cluster.Kubectl(s.t, append(args, "--namespace", s.namespace)...)
}

func (s site) status(template string) string {
	s.t.Helper()
	return s.kubectl("get", "agentaction/work", "--output=jsonpath="+template)
}

func (s site) await(template, want string) {
	s.t.Helper()
	require.EventuallyWithT(s.t, func(c *assert.CollectT) { assert.Contains(c, s.status(template), want) }, patience, time.Second)
}

func (s site) awaitNothingLeft() {
	s.t.Helper()
	require.EventuallyWithT(s.t, func(c *assert.CollectT) {
		assert.Empty(c, s.kubectl("get", "jobs,pods,secrets,persistentvolumeclaims", "--output=name"))
	}, patience, time.Second)
}

// offerVolume gives the class of this name one volume, since the cluster may have no provisioner. A pod makes
// the folder, which is new for every test.
func offerVolume(t *testing.T, class string) {
	t.Helper()
	folder := fmt.Sprintf("{path: /run/tenure-e2e/%d, type: DirectoryOrCreate}", time.Now().UnixNano())
	cluster.Apply(t, fmt.Sprintf(`
apiVersion: v1
kind: Pod
metadata: {name: %s, namespace: default}
spec:
  restartPolicy: Never
  volumes: [{name: folder, hostPath: %s}]
  containers: [{name: open, image: %q, command: [chmod, "777", /folder], volumeMounts: [{name: folder, mountPath: /folder}]}]`,
		class, folder, cluster.Busybox))
	t.Cleanup(func() {
		cluster.Kubectl(t, "delete", "--namespace=default", "pod/"+class, "persistentvolume/"+class, "--wait=false")
	})
	host := cluster.Kubectl(t, "wait", "--namespace=default", "pod/"+class, "--for=jsonpath={.status.phase}=Succeeded",
		"--timeout="+patience.String(), "--output=jsonpath={.spec.nodeName}")
	cluster.Apply(t, fmt.Sprintf(`
apiVersion: v1
kind: PersistentVolume
metadata: {name: %[1]s}
spec:
  storageClassName: %[1]s
  capacity: {storage: 1Mi}
  accessModes: [ReadWriteOnce]
  hostPath: %[2]s
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [%[3]s]}]}]}}`,
		class, folder, host))
}

func TestAnActionSucceedsAndLeavesNothingAfterItsTTL(t *testing.T) {
	t.Parallel()
	s := run(t, "agent-succeeds", "ttlSecondsAfterFinished: 3,", "env: [{name: WHO, value: world}],", `
echo "hello $WHO from $(id -u) in $PWD" > note
cat note > /dev/termination-log`)
	s.await("{.status.phase}", "Succeeded")
	s.awaitNothingLeft()
	assert.Equal(t, "Succeeded 0 1 the command succeeded: hello world from 65532 in /workspace",
		s.status("{.status.phase} {.status.exitCode} {.status.run.number} {.status.message}"))
}

func TestThreeFailedPodsStayUntilTheFailureTTL(t *testing.T) {
	t.Parallel()
	s := run(t, "agent-fails", "retryLimit: 2, ttlSecondsAfterFinished: 0,", "", "echo no database; exit 3")
	s.await("{.status.phase}", "Failed")
	assert.Equal(t, "3 3", s.status("{.status.attempts} {.status.exitCode}"))
	pods := strings.Fields(s.kubectl("get", "pods", "--field-selector=status.phase=Failed", "--output=name"))
	require.Len(t, pods, 3)
	assert.Equal(t, "no database", s.kubectl("logs", pods[0]))

	s.kubectl("patch", "agentaction/work", "--type=merge", `--patch={"spec":{"ttlSecondsAfterFailure":1}}`)
	s.awaitNothingLeft()
	assert.Equal(t, "Failed 3", s.status("{.status.phase} {.status.exitCode}"))
}

func TestAnUnboundVolumeShowsAndARetryFindsWhatTheFirstAttemptWrote(t *testing.T) {
	t.Parallel()
	s := run(t, "agent-retries", "retryLimit: 1, volumeSize: 1Mi, storageClassName: agent-retries, ttlSecondsAfterFinished: 3,", "",
		"test -e tried || { touch tried; exit 1; }")
	s.await("{.status.message}", "unbound")
	assert.Equal(t, "Pending PodCannotStart", s.status(`{.status.phase} {.status.conditions[?(@.type=="Ready")].reason}`))

	offerVolume(t, "agent-retries")
	s.await("{.status.phase}", "Succeeded")
	assert.Equal(t, "2 0", s.status("{.status.attempts} {.status.exitCode}"))
	s.awaitNothingLeft()
}

func TestABadImageShowsUntilTheDeadline(t *testing.T) {
	t.Parallel()
	s := run(t, "agent-bad-image", "activeDeadlineSeconds: 30, ttlSecondsAfterFailure: 1,", "image: 'localhost:1/absent',", "")
	s.await("{.status.message}", "image localhost:1/absent cannot be pulled")
	s.await("{.status.phase} {.status.message}", "Failed the run passed its activeDeadlineSeconds")
	s.awaitNothingLeft()
}

func TestAMissingSecretShowsUntilItIsMade(t *testing.T) {
	t.Parallel()
	s := run(t, "agent-mounts", "", "volumes: [{name: key, secret: {secretName: late}}], volumeMounts: [{name: key, mountPath: /key}],", "test -s /key/value")
	s.await("{.status.message}", `secret "late" not found`)
	s.kubectl("create", "secret", "generic", "late", "--from-literal=value=1")
	s.await("{.status.phase}", "Succeeded")

	s.kubectl("delete", "agentaction/work", "secret/late")
	s.awaitNothingLeft()
}
