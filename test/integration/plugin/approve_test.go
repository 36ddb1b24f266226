package plugin

import (
	"fmt"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/test/gitserver"
	"github.com/tenure-operator/tenure/test/sandbox"
)

// atTerminal runs the plugin on a pseudo-terminal. When it asks, meanwhile runs and then reply is typed.
func (s shop) atTerminal(meanwhile func(), reply string, args ...string) outcome {
	s.t.Helper()
	cmd := s.command(args...)
	screen, err := pty.Start(cmd)
	require.NoError(s.t, err)
	defer screen.Close()
	var shown strings.Builder
	for chunk, asked := make([]byte, 4096), false; err == nil; {
		var n int
		n, err = screen.Read(chunk)
		if shown.Write(chunk[:n]); !asked && strings.Contains(shown.String(), "Type yes") {
			asked = true
			meanwhile()
			_, err = screen.WriteString(reply)
		}
	}
	_ = cmd.Wait() // The exit code tells.
	s.t.Log(shown.String())
	return outcome{stdout: shown.String(), code: cmd.ProcessState.ExitCode()}
}

// heldTrack returns a track whose repository has lost all but one of count manifests, and the names of those.
func (s shop) heldTrack(count int) (*gitserver.Repository, *unstructured.Unstructured, []string) {
	s.t.Helper()
	repository := gitserver.New(s.t).Create("shop")
	files, names := manifests(count)
	repository.Commit(files)
	stored := s.ready(track(repository, ""))
	repository.Commit(gitserver.RemoveAll(), gitserver.Files{"last.yaml": configMap(names[0], "", "1")})
	assert.Contains(s.t, s.tenure(1, "run", "gittrack/shop"), fmt.Sprintf("Held. The deletion of %d objects is held", count-1))
	return repository, stored, names[1:]
}

func TestApproveShowsTheWholeSetAndReleasesIt(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	_, _, held := s.heldTrack(shared.MaxSample + 6)
	assert.Contains(t, s.tenure(0, "why", "cm/"+held[0]), "it is among the 25 held objects")
	assert.Contains(t, s.tenure(0, "why", "cm/"+held[24]), "it may be among the 25 held objects")

	text := s.tenure(0, "approve", "gittrack/shop", "--yes")
	for _, name := range held {
		assert.Contains(t, text, "- ConfigMap/"+s.namespace+"/"+name+"\n")
	}
	assert.NotContains(t, text, "\x1b")
	assert.Equal(t, []string{"item-00"}, s.configMaps())
	assert.Contains(t, s.tenure(1, "approve", "gittrack/shop", "--yes"), "holds nothing")
}

func TestApproveNeedsAYesFromATerminal(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	repository, stored, _ := s.heldTrack(6)
	repository.SetFault(gitserver.ServerError)
	piped := s.try("yes\n", "approve", "gittrack/shop")
	assert.Equal(t, 1, piped.code)
	assert.Contains(t, piped.stdout, "item-05", "a hold that its status names in full needs no repository")
	assert.Contains(t, piped.stderr, "--yes")
	for _, reply := range []string{"\n", "no\n", "y\n", "\x04"} {
		assert.Equal(t, 1, s.atTerminal(func() {}, reply, "approve", "gittrack/shop").code)
	}
	sb.Get(t, stored)
	require.NotContains(t, stored.GetAnnotations(), shared.ApproveAnnotation)

	approved := s.atTerminal(func() {}, "Yes\n", "approve", "gittrack/shop")
	assert.Equal(t, 0, approved.code)
	assert.Contains(t, approved.stdout, "\x1b[31m", "a terminal gets colour")
	assert.Equal(t, []string{"item-00"}, s.configMaps())
}

func TestApproveRefusesASetThatTheDigestNoLongerCovers(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	repository, stored, held := s.heldTrack(shared.MaxSample + 2)
	repository.Commit(gitserver.Files{"last.yaml": configMap(held[0], "", "1")})

	assert.Contains(t, s.tenure(1, "approve", "gittrack/shop", "--yes"), "no longer covers")
	sb.Get(t, stored)
	assert.NotContains(t, stored.GetAnnotations(), shared.ApproveAnnotation)
}

func TestApproveOfAPolicyCoversOnlyWhatWasShown(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	first := s.apply(configMap("first", "role: scratch", "1"), configMap("second", "role: scratch", "1"))
	s.ready(policy("scratch", "maxDeletions: 1"))
	s.tenure(1, "run", "cleanup/scratch")

	swapped := s.atTerminal(func() {
		s.Delete(t, first)
		s.apply(configMap("unseen", "role: scratch", "1"))
	}, "yes\n", "approve", "cleanup/scratch")
	assert.Contains(t, swapped.stdout, "has changed since it was shown")
	blind := s.as(sandbox.Rule("*", "cleanup.tenure.dev", "cleanuppolicies"))
	assert.Contains(t, blind.tenure(1, "approve", "cleanup/scratch", "--yes"), "cannot be shown in full")
	require.Equal(t, []string{"second", "unseen"}, s.configMaps())

	assert.Contains(t, s.tenure(0, "approve", "cleanup/scratch", "--yes"), "deleted 2")
	assert.Empty(t, s.configMaps())
}

func TestApproveReleasesAWithdrawal(t *testing.T) {
	t.Parallel()
	s, from, to := newShop(t), newShop(t), sb.Namespace(t)
	s.apply(configMap("settings", "", "1"))
	stored := s.ready("{apiVersion: installer.tenure.dev/v1alpha1, kind: Distribution, metadata: {name: settings}, " +
		"spec: {maxDeletions: 0, configMaps: [{name: settings}], targetNamespaces: [" + from.namespace + "]}}")
	s.Patch(t, stored, "spec: {targetNamespaces: ["+to+"]}")
	sb.AwaitCondition(t, stored, shared.ConditionReady, metav1.ConditionFalse, shared.ReasonHeld)

	assert.Contains(t, s.tenure(0, "approve", "distribution/settings", "--yes"), "- ConfigMap/"+from.namespace+"/settings")
	assert.Empty(t, from.configMaps())
}
