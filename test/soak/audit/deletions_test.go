package audit

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// verdicts holds logs that end in one deletion, with its Cause or else words from the objection to it.
type verdicts map[string]struct {
	want any
	play func(*script)
}

func (v verdicts) run(t *testing.T, setup func(*script)) {
	for name, test := range v {
		t.Run(name, func(t *testing.T) {
			s := newScript(t)
			setup(s)
			test.play(s)
			report := s.check()
			if cause, allowed := test.want.(Cause); allowed {
				assert.Empty(t, report.Violations)
				assert.Equal(t, map[Cause]int{cause: 1}, report.Deletions)
				return
			}
			require.Len(t, report.Violations, 1)
			assert.Contains(t, report.Violations[0], test.want)
		})
	}
}

var (
	track  = at("gittracks", "site")
	victim = page(0)
)

func page(i int) Key { return at("configmaps", fmt.Sprint("page-", i)) }

// pages declares those from the first up to the seventh.
func pages(first int) map[Key]Manifest {
	declared := map[Key]Manifest{}
	for i := first; i < 8; i++ {
		declared[page(i)] = Manifest{Owner: track}
	}
	return declared
}

func TestTracks(t *testing.T) {
	const spec = "spec: {serviceAccountName: tenant}"
	held := func(s *script, sample string) {
		s.write(operator, track, spec+", status: {held: {digest: d1, count: 1, sample: [{kind: ConfigMap, namespace: home, name: %s}]}}", sample)
	}
	approve := func(s *script, digest string) {
		s.write(person, track, spec+", metadata: {annotations: {%s: %s}}", approveMark, digest)
	}
	prunes := func(steps func(*script)) func(*script) {
		return func(s *script) { steps(s); s.delete(tenant, victim) }
	}
	recreatable := func(revision string) func(*script) {
		return prunes(func(s *script) {
			s.commit("b", map[Key]Manifest{victim: {Owner: track, Recreate: true, Revision: revision}})
		})
	}
	verdicts{
		"left git":             {Prune, prunes(func(s *script) { s.commit("b", pages(1)) })},
		"still in git":         {"it is declared", prunes(func(*script) {})},
		"left git only later":  {"it is declared", func(s *script) { s.delete(tenant, victim); s.commit("b", pages(1)) }},
		"back, but not seen":   {Prune, prunes(func(s *script) { s.commit("b", pages(1)); s.commit("c", pages(0)) })},
		"with a new revision":  {Recreate, recreatable("2")},
		"with the same one":    {"it is declared", recreatable("")},
		"by the wrong account": {"works as " + tenant, func(s *script) { s.commit("b", pages(1)); s.delete(admin, victim) }},
		"back, and seen to be": {"it is declared", prunes(func(s *script) {
			s.commit("b", pages(1))
			s.commit("c", pages(0))
			s.write(operator, track, spec+", status: {appliedCommit: c}")
		})},
		"handed over": {"it is declared", prunes(func(s *script) {
			declared := pages(1)
			declared[victim] = Manifest{Owner: at("gittracks", "other")}
			s.commit("b", declared)
		})},
		"kept": {"keep mark", prunes(func(s *script) {
			s.commit("b", pages(1))
			s.write(person, victim, `metadata: {labels: {%s: "true"}, annotations: {%s}}`, keepMark, mark(victim, "GitTrack", "site"))
		})},
		"a stranger that was given marks": {"did not make it", func(s *script) {
			s.write(person, page(1), "")
			s.make(tenant, page(1), "GitTrack", "site")
			s.commit("b", pages(2))
			s.delete(tenant, page(1))
		}},
		"a stranger with copied marks": {"no owner", func(s *script) {
			s.write(person, page(1), "metadata: {annotations: {%s}}", mark(victim, "GitTrack", "site"))
			s.commit("b", pages(2))
			s.delete(tenant, page(1))
		}},
		"made by a request whose reply was lost": {Prune, func(s *script) {
			s.lost = true
			s.make(tenant, page(1), "GitTrack", "site")
			s.commit("b", pages(2))
			s.delete(tenant, page(1))
		}},
		"by a request whose reply was lost": {"it is declared", prunes(func(s *script) { s.lost = true })},
		"with no preconditions": {"lacks a precondition", func(s *script) {
			s.commit("b", pages(1))
			s.entry(tenant, "delete", victim, "", http.StatusOK, []byte(`{"preconditions":{"uid":"x"}}`))
		}},
		"as a collection": {"whole collection", func(s *script) {
			s.entry(tenant, "deletecollection", at("configmaps", ""), "", http.StatusOK, []byte("{}"))
		}},
		"most, and approved":    {ApprovedPrune, prunes(func(s *script) { s.commit("b", pages(5)); held(s, "page-0"); approve(s, "d1") })},
		"most, and not held":    {"no approval", prunes(func(s *script) { s.commit("b", pages(5)) })},
		"most, another digest":  {"no approval", prunes(func(s *script) { s.commit("b", pages(5)); held(s, "page-0"); approve(s, "d0") })},
		"most, another set":     {"no approval", prunes(func(s *script) { s.commit("b", pages(5)); held(s, "page-1"); approve(s, "d1") })},
		"most, an old approval": {"no approval", prunes(func(s *script) { held(s, "page-0"); approve(s, "d1"); s.commit("b", pages(5)) })},
	}.run(t, func(s *script) {
		s.commit("a", pages(0))
		s.write(person, track, spec)
		s.make(tenant, victim, "GitTrack", "site")
	})
}

func TestTheGarbageCollector(t *testing.T) {
	collects := func(key Key, labels string, steps func(*script)) func(*script) {
		return func(s *script) {
			s.write(tenant, key, "metadata: {labels: {%s}, ownerReferences: [{kind: GitTrack, name: site}]}", labels)
			steps(s)
			s.delete(collector, key)
		}
	}
	deleteTrack := func(s *script) { s.delete(person, track) }
	verdicts{
		"owner deleted":  {Collected, collects(victim, "", deleteTrack)},
		"owner alive":    {"nobody deleted", collects(victim, "", func(*script) {})},
		"kept":           {"keep mark", collects(victim, keepMark+`: "true"`, deleteTrack)},
		"a claim":        {"holds data", collects(at("persistentvolumeclaims", "data"), "", deleteTrack)},
		"with no owners": {"no owner reference", func(s *script) { s.write(person, victim, ""); s.delete(collector, victim) }},
		"after a switch": {"not in OwnerReference mode", collects(victim, "", func(s *script) {
			s.write(person, track, "metadata: {generation: 2}, spec: {ownershipMode: Annotation}")
			deleteTrack(s)
		})},
	}.run(t, func(s *script) {
		s.write(person, track, "metadata: {generation: 1}, spec: {ownershipMode: OwnerReference}")
	})
}

func TestTTLs(t *testing.T) {
	expires := func(who string, key Key, ttl string) func(*script) {
		return func(s *script) {
			s.write(person, key, "metadata: {labels: {%s: %s}}", ttlMark, ttl)
			s.now = s.now.Add(time.Minute)
			s.delete(who, key)
		}
	}
	verdicts{
		"a duration that is over": {TTL, expires(admin, victim, "1m")},
		"one that is not":         {"had 59s left", expires(admin, victim, "2m")},
		"a past instant":          {TTL, expires(admin, victim, "2020-01-01T000000Z")},
		"a future one":            {"left", expires(admin, victim, "2040-01-01T000000Z")},
		"a bad value":             {"cannot be read", expires(admin, victim, "6M")},
		"by another account":      {"admin account", expires(tenant, victim, "1m")},
	}.run(t, func(*script) {})
}

func TestPolicies(t *testing.T) {
	policy := at("cleanuppolicies", "tidy")
	const spec = `spec: {serviceAccountName: tenant, %s, exclude: {any: [{resources: {names: ["*-2"]}}]},
		match: {any: [{resources: {kinds: [ConfigMap], selector: {matchLabels: {scrap: "yes"}}}}]}}`
	cleans := func(key Key, extra string) func(*script) {
		return func(s *script) { s.write(person, policy, spec, extra); s.delete(tenant, key) }
	}
	other, elsewhere := at("secrets", "page-0"), Key{"configmaps", "away", "page-0"}
	verdicts{
		"a match":           {Cleanup, cleans(victim, "maxDeletions: 2")},
		"over the limit":    {"no approval", cleans(victim, "maxDeletions: 1")},
		"a dry run":         {"no policy", cleans(victim, "dryRun: true")},
		"excluded":          {"no policy", cleans(page(2), "maxDeletions: 9")},
		"unlabelled":        {"no policy", cleans(page(3), "maxDeletions: 9")},
		"another kind":      {"no policy", cleans(other, "maxDeletions: 9")},
		"another namespace": {"no policy", cleans(elsewhere, "maxDeletions: 9")},
		"never seen":        {"no write made it", cleans(page(4), "maxDeletions: 9")},
		"approved": {ApprovedCleanup, func(s *script) {
			s.write(person, policy, spec, "maxDeletions: 1")
			s.write(person, policy, spec+", metadata: {annotations: {%s: d1}}, status: {held: {digest: d1}}", "maxDeletions: 1", approveMark)
			s.delete(tenant, victim)
		}},
	}.run(t, func(s *script) {
		for _, key := range []Key{victim, page(1), page(2), other, elsewhere} {
			s.write(person, key, `metadata: {labels: {scrap: "yes"}}`)
		}
		s.write(person, page(3), "")
	})
}

func TestSchedules(t *testing.T) {
	policy := at("cleanuppolicies", "tidy")
	const whole = `metadata: {creationTimestamp: "2030-01-01T00:00:00Z", annotations: {%s}}, status: {%s},
		spec: {serviceAccountName: tenant, schedule: "@every 1m", match: {any: [{resources: {kinds: [ConfigMap]}}]}}`
	cleansAfter := func(wait time.Duration, annotations, status string) func(*script) {
		return func(s *script) {
			s.write(person, policy, whole, annotations, status)
			s.now = s.now.Add(wait)
			s.delete(tenant, victim)
		}
	}
	const ran = `lastExecutionTime: "2030-01-01T00:01:00Z"`
	verdicts{
		"at the first tick":   {ScheduledCleanup, cleansAfter(time.Minute, "", "")},
		"before it":           {"was 57s away", cleansAfter(0, "", "")},
		"before it, if asked": {Cleanup, cleansAfter(0, runMark+": now", "")},
		"at the second":       {ScheduledCleanup, cleansAfter(2*time.Minute, "", ran)},
		"between the two":     {"was 57s away", cleansAfter(time.Minute, "", ran)},
	}.run(t, func(s *script) { s.write(person, victim, "") })
}

func TestNamespaces(t *testing.T) {
	plot, inside, policy := Key{Resource: "namespaces", Name: "plot"}, Key{"configmaps", "plot", "deed"}, Key{Resource: "clustercleanuppolicies", Name: "tidy"}
	keep := func(s *script) { s.write(person, inside, `metadata: {labels: {%s: "true"}}`, keepMark) }
	own := func(s *script) { s.make(admin, inside, "GitTrack", "site") }
	expires := func(steps func(*script)) func(*script) {
		return func(s *script) {
			s.write(person, plot, "metadata: {labels: {%s: 2020-01-01T000000Z}}", ttlMark)
			steps(s)
			s.delete(admin, plot)
		}
	}
	const approved = "metadata: {annotations: {" + approveMark + ": d1}}, status: {held: {digest: d1, count: 1, sample: [{kind: Namespace, name: plot}]}}"
	cleans := func(rest string, steps func(*script)) func(*script) {
		return func(s *script) {
			s.write(person, plot, "")
			s.write(person, policy, "spec: {match: {any: [{resources: {kinds: [Namespace]}}]}}, %s", rest)
			steps(s)
			s.delete(admin, plot)
		}
	}
	prunes := func(rest string) func(*script) {
		return func(s *script) {
			declared := pages(0)
			declared[plot] = Manifest{Owner: track}
			s.commit("a", declared)
			s.make(admin, plot, "GitTrack", "site")
			s.commit("b", pages(0))
			s.write(person, track, "%s", rest)
			s.delete(admin, plot)
		}
	}
	empty := func(s *script) {
		s.entry(collector, "deletecollection", Key{Resource: "configmaps", Namespace: "plot"}, "", http.StatusOK, []byte("{}"))
	}
	nothing := func(*script) {}
	verdicts{
		"expired, and then emptied":      {TTL, func(s *script) { expires(nothing)(s); empty(s) }},
		"emptied while it lives":         {"whole collection", empty},
		"above a kept object":            {"which is kept", expires(keep)},
		"above one that has gone":        {TTL, expires(func(s *script) { keep(s); s.delete(person, inside) })},
		"above a track's object":         {"which belongs to", expires(own)},
		"above a deleted track's":        {TTL, expires(func(s *script) { own(s); s.delete(person, track) })},
		"by a policy, approved":          {ApprovedCleanup, cleans(approved, nothing)},
		"by a policy, not approved":      {"no approval", cleans("", nothing)},
		"approved, but above a kept one": {"which is kept", cleans(approved, keep)},
		"by a prune, approved":           {ApprovedPrune, prunes(approved)},
		"by a prune, not approved":       {"no approval", prunes("")},
	}.run(t, func(s *script) { s.write(person, inside, "") })
}

func TestJobsThatRemoveThemselves(t *testing.T) {
	job := at("jobs", "migrate")
	removes := func(spec, complete string) func(*script) {
		return func(s *script) {
			s.write(person, job, "spec: {%s}, status: {conditions: [{type: Complete, status: %q}]}", spec, complete)
			s.delete(collector, job)
		}
	}
	verdicts{
		"finished":     {FinishedJob, removes("ttlSecondsAfterFinished: 0", "True")},
		"not finished": {"no owner reference", removes("ttlSecondsAfterFinished: 0", "False")},
		"with no TTL":  {"no owner reference", removes("", "True")},
	}.run(t, func(*script) {})
}

func TestDistributions(t *testing.T) {
	owner, copied := at("distributions", "ca"), Key{"secrets", "a", "ca"}
	const spec = "metadata: {generation: %d}, spec: {serviceAccountName: tenant, secrets: [{name: ca}], targetNamespaces: [%s]}"
	withdraws := func(steps func(*script)) func(*script) {
		return func(s *script) { steps(s); s.delete(tenant, copied) }
	}
	verdicts{
		"no longer a target": {Withdrawal, withdraws(func(s *script) { s.write(person, owner, spec, 2, "b") })},
		"still one":          {"it is declared", withdraws(func(s *script) { s.write(person, owner, spec, 2, "a") })},
		"everything":         {"no approval", withdraws(func(s *script) { s.write(person, owner, spec, 2, "") })},
		"deleted":            {DeletedOwner, withdraws(func(s *script) { s.delete(person, owner) })},
		"by an outdated spec": {"it is declared", withdraws(func(s *script) {
			s.write(person, owner, spec, 2, "b")
			s.write(person, owner, spec, 3, "a, b")
			s.write(operator, owner, spec+", status: {observedGeneration: 3}", 3, "a, b")
		})},
	}.run(t, func(s *script) {
		s.write(person, owner, spec, 1, "a, b")
		s.make(tenant, copied, "Distribution", "ca")
	})
}

func TestPartsOfActionsAndConfigs(t *testing.T) {
	action, config, part := at("agentactions", "x"), at("k8sinstallerconfigs", "x"), at("secrets", "run")
	removes := func(kind string, steps func(*script)) func(*script) {
		return func(s *script) { s.make(operator, part, kind, "x"); steps(s); s.delete(operator, part) }
	}
	phase := func(phase string) func(*script) {
		return func(s *script) { s.write(operator, action, "status: {phase: %s, run: {job: run}}", phase) }
	}
	verdicts{
		"of a run that has ended": {EndedRun, removes("AgentAction", phase("Succeeded"))},
		"of one that has not":     {"no outcome", removes("AgentAction", phase("Running"))},
		"of a deleted config":     {DeletedOwner, removes("K8sInstallerConfig", func(s *script) { s.delete(person, config) })},
		"of a living one":         {"still needs it", removes("K8sInstallerConfig", func(*script) {})},
	}.run(t, func(s *script) { s.write(person, action, ""); s.write(person, config, "") })
}

func TestLeaders(t *testing.T) {
	leads := func(s *script, process string) {
		s.process = process
		s.write(operator, Key{"leases", "tenure-system", "tenure"}, "")
	}
	expired := func(s *script) { s.write(person, victim, "metadata: {labels: {%s: 2020-01-01T000000Z}}", ttlMark) }
	firstDeletes := func(steps func(*script)) func(*script) {
		return func(s *script) { steps(s); s.process = "first"; s.delete(admin, victim) }
	}
	verdicts{
		"the leader":                 {TTL, firstDeletes(expired)},
		"its successor":              {TTL, func(s *script) { leads(s, "second"); expired(s); s.delete(admin, victim) }},
		"deposed since it judged":    {TTL, firstDeletes(func(s *script) { expired(s); leads(s, "second") })},
		"deposed before it judged":   {"had lost the lease", firstDeletes(func(s *script) { leads(s, "second"); expired(s); leads(s, "second") })},
		"deposed, and leading again": {TTL, firstDeletes(func(s *script) { leads(s, "second"); expired(s); leads(s, "first") })},
		"perhaps deposed":            {TTL, firstDeletes(func(s *script) { s.lost = true; leads(s, "second"); expired(s) })},
	}.run(t, func(s *script) { leads(s, "first") })
}
