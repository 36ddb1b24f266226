package soak_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/test/soak/audit"
)

// rest is several of the tracks' intervals.
const rest = 3 * time.Second

var madeKinds = []schema.GroupVersionKind{
	{Version: "v1", Kind: "Secret"},
	{Version: "v1", Kind: "ConfigMap"},
	{Version: "v1", Kind: "Pod"},
	{Group: "batch", Version: "v1", Kind: "Job"},
	{Group: "rbac.authorization.k8s.io", Version: "v1", Kind: "RoleBinding"},
}

// converge follows the last step of every story: git is applied, nothing is left over, and the operator falls silent.
func converge(p *player) {
	var lastWrite atomic.Pointer[time.Time]
	lastWrite.Store(new(time.Now()))
	defer sb.Proxy.Intercept(func(w http.ResponseWriter, r *http.Request, apiServer http.Handler) {
		if isWrite(r) {
			lastWrite.Store(new(time.Now()))
		}
		apiServer.ServeHTTP(w, r)
	})()

	p.supervise()
	p.tracks.awaitSynced(p)
	p.until("nothing is left over", func() error {
		p.supervise()
		for _, kind := range madeKinds {
			var all metav1.PartialObjectMetadataList
			all.SetGroupVersionKind(kind)
			if err := sb.Client.List(p.Context(), &all); err != nil {
				return err
			}
			if leaks := audit.Leaks(all.Items); len(leaks) > 0 {
				return fmt.Errorf("these are: %v", leaks)
			}
		}
		return nil
	})
	p.until("the operator writes no more", func() error {
		if silence := time.Since(*lastWrite.Load()); silence < rest {
			return fmt.Errorf("it did %s ago", silence)
		}
		return nil
	})

	for _, replica := range p.replicas {
		for _, line := range replica.Log(p, "Tenure stopped") {
			assert.Regexp(p, `leader election lost|"err":"setting up `, line, "once the operator has started, only the loss of the lease may end it")
		}
	}
}

func ready(resource shared.Resource) bool {
	status := resource.SharedStatus()
	return status.ObservedGeneration == resource.GetGeneration() && meta.IsStatusConditionTrue(status.Conditions, shared.ConditionReady)
}

// isWork leaves out the requests of leader election.
func isWork(r *http.Request) bool { return !strings.Contains(r.URL.Path, "/leases/") }

func isWrite(r *http.Request) bool { return r.Method != http.MethodGet && isWork(r) }
