package soak_test

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"sync/atomic"
	"syscall"

	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tenure-operator/tenure/test/gitserver"
)

// fault breaks something, waits until the operator has run into that, and mends it.
type fault struct {
	name  string
	layer layer
	cause cause
}

// cause returns how often the operator ran into the fault. One that lasts calls meanwhile before it mends anything.
type cause func(p *player, meanwhile func()) int

// layer says which faults overlap: one lasts through the next if that is of a later layer. Each layer leaves enough
// work going for the later ones to be met.
type layer int

const (
	inGit layer = iota
	inRequests
	inProcesses
)

// quickFaults are those of the short soak.
var quickFaults = []fault{
	{"SIGKILL after a write", inProcesses, kill(isWrite)},
	{"SIGKILL after a deletion", inProcesses, kill(func(r *http.Request) bool { return r.Method == http.MethodDelete })},
	{"leader steps down", inProcesses, changeLeader(syscall.SIGTERM)},
	{"leader dies", inProcesses, changeLeader(syscall.SIGKILL)},
	{"API server restarts", inProcesses, restart(func(p *player) { sb.RestartAPIServer(p) })},
	{"etcd restarts", inProcesses, restart(func(p *player) { sb.RestartEtcd(p) })},
	{"429", inRequests, inject(isWork, throttle)},
	{"500 before the effect", inRequests, inject(isWork, failBefore)},
	{"500 after the effect", inRequests, inject(isWrite, failAfter)},
	{"expired continue token", inRequests, expireLists},
	{"git answers 500", inGit, breakGit(gitserver.ServerError)},
	{"git cuts a pack", inGit, breakGit(gitserver.CutPack)},
	{"git hangs", inGit, breakGit(gitserver.Hang)},
	{"tenant loses its rights", inRequests, revoke("tenant")},
	// This one can stop all work, so nothing may wait inside it.
	{"operator loses rights", inProcesses, revoke("tenure-core", "tenure-admin", "tenure-gittrack", "tenure-cleanup", "tenure-installer")},
}

var slowFaults = []fault{{"leader freezes", inProcesses, freezeLeader}}

// planFaults returns the faults that the flags ask for, in order, as groups that overlap.
func (p *player) planFaults() (groups [][]fault) {
	kinds := slices.Clone(quickFaults)
	if *faultCount > 0 {
		kinds = append(kinds, slowFaults...)
	}
	wanted := regexp.MustCompile(*only)
	kinds = slices.DeleteFunc(kinds, func(f fault) bool { return !wanted.MatchString(f.name) })
	require.NotEmpty(p, kinds, "no fault's name matches %s", wanted)

	previous := inProcesses
	for i, f := range shuffled(p.random, kinds) {
		if i == cmp.Or(*faultCount, len(kinds)) {
			break
		}
		if f.layer <= previous {
			groups = append(groups, nil)
		}
		groups[len(groups)-1], previous = append(groups[len(groups)-1], f), f.layer
	}
	return groups
}

func (p *player) causeFaults() {
	caused, overlapped, met := map[string]int{}, map[string]int{}, map[string]int{}
	defer func() {
		for _, name := range slices.Sorted(maps.Keys(caused)) {
			p.Logf("%-25s caused %3d times, %3d with another, met %4d times", name, caused[name], overlapped[name], met[name])
		}
	}()
	for i, group := range p.planFaults() {
		var causeFrom func(depth int)
		causeFrom = func(depth int) {
			if depth == len(group) {
				return
			}
			f, outer := group[depth], p.doing
			if p.doing = f.name; depth > 0 {
				p.doing += ", while " + outer
			}
			p.Logf("%s fault %d: %s", metav1.NowMicro().UTC().Format("15:04:05.000"), i, p.doing)
			met[f.name] += f.cause(p, func() { causeFrom(depth + 1) })
			caused[f.name]++
			if len(group) > 1 {
				overlapped[f.name]++
			}
		}
		p.round = i
		causeFrom(0)

		// The next fault needs work to spoil, and the stories must not starve.
		p.awaitSteps(2)
	}
}

// awaitSteps waits until the stories have ended so many more steps.
func (p *player) awaitSteps(count int) {
	p.Helper()
	before := p.progress.Load()
	p.awaitCount("steps have ended", count, func() int { return int(p.progress.Load() - before) })
}

// awaitAround waits until something has happened so many times before meanwhile, and as often again after it. So an
// operator that meanwhile has replaced runs into the fault too.
func (p *player) awaitAround(meanwhile func(), what string, least int, count *atomic.Int32) int {
	p.Helper()
	load := func() int { return int(count.Load()) }
	p.awaitCount(what, least, load)
	meanwhile()
	return p.awaitCount(what, load()+least, load)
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

func breakGit(how gitserver.Fault) cause {
	return func(p *player, meanwhile func()) int {
		repository := p.tracks.repository
		requests := repository.Listings
		if how == gitserver.CutPack {
			requests = repository.Fetches
		}
		repository.SetFault(how)
		defer repository.SetFault(gitserver.Healthy)
		before := requests()
		repository.record(nil) // Now there is something to fetch.
		met := p.awaitCount("requests have reached git", 1, func() int { return requests() - before })
		meanwhile()
		p.awaitSteps(2) // Everything else must go on.
		return met
	}
}

// revoke empties one of the bindings until the operator has been refused.
func revoke(bindings ...string) cause {
	return func(p *player, meanwhile func()) int {
		binding := &rbacv1.ClusterRoleBinding{Name: bindings[p.random.IntN(len(bindings))]}
		p.awaitExists(binding)
		require.Len(p, binding.Subjects, 1)
		subject := binding.Subjects[0]

		var refusals atomic.Int32
		defer sb.Proxy.Intercept(func(w http.ResponseWriter, r *http.Request, apiServer http.Handler) {
			apiServer.ServeHTTP(refusalCounter{w, &refusals}, r)
		})()
		p.patch(binding, "subjects: []")
		met := p.awaitAround(meanwhile, "requests are refused for lack of "+binding.Name, 2, &refusals)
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
