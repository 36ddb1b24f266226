package soak_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"syscall"

	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/tenure-operator/tenure/test/sandbox"
)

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

func kill(chosen func(*http.Request) bool) cause {
	return func(p *player, _ func()) int {
		return p.midWork(chosen, func() {
			p.replicas[0].Signal(syscall.SIGKILL)
			p.awaitExit(p.replicas[0])
		})
	}
}

func (p *player) awaitExit(replica *sandbox.Manager) {
	p.until("the operator has exited", func() error {
		if replica.Running() {
			return errors.New("it still runs")
		}
		return nil
	})
}

// depose starts the standby, strikes the leader in mid-work, and has the two change places. It returns the lease as
// the leader held it.
func (p *player) depose(strike func(leader *sandbox.Manager)) *coordinationv1.Lease {
	p.until("a standby runs", func() error { return p.replicas[1].Ensure(p.Context()) })
	lease := &coordinationv1.Lease{Namespace: sandbox.Namespace, Name: "tenure"}
	p.midWork(isWrite, func() {
		p.await(lease, "is held", func() bool { return lease.Spec.HolderIdentity != nil })
		strike(p.replicas[0])
	})
	p.replicas[0], p.replicas[1] = p.replicas[1], p.replicas[0]
	return lease
}

func changeLeader(signal syscall.Signal) cause {
	return func(p *player, _ func()) int {
		lease := p.depose(func(leader *sandbox.Manager) { leader.Signal(signal) })
		leader := *lease.Spec.HolderIdentity
		p.awaitExit(p.replicas[1])
		// A dead leader's lease would last for 15 seconds in which nothing happens.
		if p.awaitExists(lease); *lease.Spec.HolderIdentity == leader {
			p.patch(lease, "spec: {leaseDurationSeconds: 1}")
		}
		return 1
	}
}

// freezeLeader wakes the leader when another has moved on from all that it knows. The lease runs its whole time:
// a living leader is right to rely on that.
func freezeLeader(p *player, _ func()) int {
	const stepsMissed = 20
	var thaw func()
	lease := p.depose(func(leader *sandbox.Manager) { thaw = leader.Freeze() })
	defer thaw() // After a failure too, or it could not be stopped.
	leader := *lease.Spec.HolderIdentity
	p.await(lease, "has passed to the standby", func() bool {
		p.supervise()
		return *lease.Spec.HolderIdentity != leader
	})
	p.awaitSteps(stepsMissed)
	thaw()
	p.awaitExit(p.replicas[1])
	return 1
}

func restart(server func(*player)) cause {
	return func(p *player, _ func()) int {
		return p.midWork(isWrite, func() {
			p.calm.Lock()
			defer p.calm.Unlock()
			server(p)
		})
	}
}
