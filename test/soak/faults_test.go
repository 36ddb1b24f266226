package soak_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"sync/atomic"
	"syscall"

	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tenure-operator/tenure/test/gitserver"
	"github.com/tenure-operator/tenure/test/sandbox"
)

// fault breaks something, waits until the operator has run into that, and mends it. It returns how often the
// operator did.
type fault struct {
	name  string
	cause func(*player) int
}

var faults = []fault{
	{"SIGKILL after a write", kill(isWrite)},
	{"SIGKILL after a deletion", kill(func(r *http.Request) bool { return r.Method == http.MethodDelete })},
	{"leader steps down", changeLeader(syscall.SIGTERM)},
	{"leader dies", changeLeader(syscall.SIGKILL)},
	{"API server restarts", restart(func(p *player) { sb.RestartAPIServer(p) })},
	{"etcd restarts", restart(func(p *player) { sb.RestartEtcd(p) })},
	{"429", inject(isWork, throttle)},
	{"500 before the effect", inject(isWork, failBefore)},
	{"500 after the effect", inject(isWrite, failAfter)},
	{"expired continue token", expireLists},
	{"git answers 500", breakGit(gitserver.ServerError)},
	{"git cuts a pack", breakGit(gitserver.CutPack)},
	{"git hangs", breakGit(gitserver.Hang)},
	{"tenant loses its rights", revoke("tenant")},
	{"operator loses rights", revoke("tenure-core", "tenure-admin", "tenure-gittrack", "tenure-cleanup", "tenure-installer")},
}

func (p *player) causeFaults(count int) {
	wanted := regexp.MustCompile(*only)
	faults := slices.DeleteFunc(slices.Clone(faults), func(f fault) bool { return !wanted.MatchString(f.name) })
	require.NotEmpty(p, faults, "no fault's name matches %s", wanted)
	caused, met := map[string]int{}, map[string]int{}
	defer func() {
		for _, f := range faults {
			p.Logf("%-25s caused %3d times, met %4d times", f.name, caused[f.name], met[f.name])
		}
	}()
	for i, f := range shuffled(p.random, faults) {
		if i == count {
			return
		}
		p.round, p.doing = i, f.name
		p.Logf("%s fault %d: %s", metav1.NowMicro().UTC().Format("15:04:05.000"), i, f.name)
		met[f.name] += f.cause(p)
		caused[f.name]++

		// The next fault needs work to spoil, and the stories must not starve.
		before := p.progress.Load()
		p.awaitCount("steps have ended", 2, func() int { return int(p.progress.Load() - before) })
	}
}

// awaitCount waits until something has happened so many times, and returns the count.
func (p *player) awaitCount(what string, least int, count func() int) int {
	p.Helper()
	p.until(fmt.Sprint(least, " ", what), func() error {
		if p.supervise(); count() < least {
			return fmt.Errorf("only %d have", count())
		}
		return nil
	})
	return count()
}

// midWork lets one of the operator's next few chosen requests take effect, and strikes before the reply is sent.
func (p *player) midWork(chosen func(*http.Request) bool, strike func()) int {
	var seen, held atomic.Int32
	nth, struck := 1+p.random.Int32N(5), make(chan struct{})
	defer close(struck)
	stop := sb.Proxy.Intercept(func(w http.ResponseWriter, r *http.Request, apiServer http.Handler) {
		if !chosen(r) || seen.Add(1) != nth {
			apiServer.ServeHTTP(w, r)
			return
		}
		defer func() {
			held.Add(1)
			select {
			case <-struck:
			case <-r.Context().Done():
			}
			panic(http.ErrAbortHandler)
		}()
		apiServer.ServeHTTP(httptest.NewRecorder(), r)
	})
	defer stop()
	p.awaitCount("replies are held back", 1, func() int { return int(held.Load()) })
	strike()
	return 1
}

func kill(chosen func(*http.Request) bool) func(*player) int {
	return func(p *player) int {
		return p.midWork(chosen, func() {
			p.replicas[0].Signal(syscall.SIGKILL)
			p.awaitExit()
		})
	}
}

func (p *player) awaitExit() {
	p.until("the operator has exited", func() error {
		if p.replicas[0].Running() {
			return errors.New("it still runs")
		}
		return nil
	})
}

func changeLeader(signal syscall.Signal) func(*player) int {
	return func(p *player) int {
		standby := p.replicas[1]
		p.until("a standby runs", func() error { return standby.Ensure(p.Context()) })
		lease := &coordinationv1.Lease{Namespace: sandbox.Namespace, Name: "tenure"}
		var leader string
		p.midWork(isWrite, func() {
			p.await(lease, "is held", func() bool { return lease.Spec.HolderIdentity != nil })
			leader = *lease.Spec.HolderIdentity
			p.replicas[0].Signal(signal)
		})
		p.awaitExit()
		p.replicas[0], p.replicas[1] = standby, p.replicas[0]
		// A dead leader's lease would last for 15 seconds in which nothing happens.
		if p.awaitExists(lease); *lease.Spec.HolderIdentity == leader {
			p.patch(lease, "spec: {leaseDurationSeconds: 1}")
		}
		return 1
	}
}

func restart(server func(*player)) func(*player) int {
	return func(p *player) int {
		return p.midWork(isWrite, func() {
			p.calm.Lock()
			defer p.calm.Unlock()
			server(p)
		})
	}
}

func breakGit(how gitserver.Fault) func(*player) int {
	return func(p *player) int {
		repository := p.tracks.repository
		requests := repository.Listings
		if how == gitserver.CutPack {
			requests = repository.Fetches
		}
		repository.SetFault(how)
		defer repository.SetFault(gitserver.Healthy)
		before := requests()
		p.tracks.record(nil) // Now there is something to fetch.
		met := p.awaitCount("requests have reached git", 1, func() int { return requests() - before })

		// Everything else must go on meanwhile.
		steps := p.progress.Load()
		p.awaitCount("steps have ended", 2, func() int { return int(p.progress.Load() - steps) })
		return met
	}
}

// revoke empties one of the bindings until the operator has been refused.
func revoke(bindings ...string) func(*player) int {
	return func(p *player) int {
		binding := &rbacv1.ClusterRoleBinding{Name: bindings[p.random.IntN(len(bindings))]}
		p.awaitExists(binding)
		require.Len(p, binding.Subjects, 1)
		subject := binding.Subjects[0]

		var refusals atomic.Int32
		defer sb.Proxy.Intercept(func(w http.ResponseWriter, r *http.Request, apiServer http.Handler) {
			apiServer.ServeHTTP(refusalCounter{w, &refusals}, r)
		})()
		p.patch(binding, "subjects: []")
		met := p.awaitCount("requests are refused for lack of "+binding.Name, 3, func() int { return int(refusals.Load()) })
		p.patch(binding, "subjects: [{kind: ServiceAccount, namespace: %s, name: %s}]", subject.Namespace, subject.Name)
		return met
	}
}

type refusalCounter struct {
	http.ResponseWriter

	count *atomic.Int32
}

func (c refusalCounter) WriteHeader(code int) {
	if code == http.StatusForbidden {
		c.count.Add(1)
	}
	c.ResponseWriter.WriteHeader(code)
}

// Unwrap lets a watch be flushed.
func (c refusalCounter) Unwrap() http.ResponseWriter { return c.ResponseWriter }
