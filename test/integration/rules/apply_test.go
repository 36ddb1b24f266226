package rules

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/tenure-operator/tenure/internal/apply"
	"github.com/tenure-operator/tenure/internal/objects"
	"github.com/tenure-operator/tenure/test/sandbox"
)

const deployment = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, creationTimestamp: null, labels: {}}
spec:
  %s
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}, creationTimestamp: null}
    spec:
      containers:
      - name: web
        image: example.com/web:1
        args: [a, b]
        ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}]
        resources: {limits: {cpu: 0.5}}`

func configMapYAML(data string) string {
	return "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {" + data + "}}"
}

func (r *rig) options(changes ...func(*apply.Options)) apply.Options {
	options := apply.Options{Owner: r.track("shop"), Actor: r.admin, Adoption: apply.AdoptUnmanaged}
	for _, change := range changes {
		change(&options)
	}
	return options
}

func (r *rig) manifest(t *testing.T, document string) apply.Manifest {
	t.Helper()
	source, err := yaml.YAMLToJSON([]byte(document))
	require.NoError(t, err)
	m, err := apply.Parse(source)
	require.NoError(t, err)
	m.Namespace = cmp.Or(m.Namespace, r.namespace)
	return m
}

// expect applies one manifest, and checks what that did.
func (r *rig) expect(t *testing.T, want apply.Action, m apply.Manifest, changes ...func(*apply.Options)) apply.Result {
	t.Helper()
	r.catchUp(t, m)
	result := r.Applier.Begin(r.options(changes...)).Apply(t.Context(), m)[0]
	require.Equal(t, want, result.Action, "error: %v", result.Err)
	return result
}

// catchUp waits until the index has what a controller would have been woken by.
func (r *rig) catchUp(t *testing.T, m apply.Manifest) {
	t.Helper()
	sandbox.Eventually(t, func(c *assert.CollectT) {
		if indexed := r.Owned.Get(m.Ref()); indexed != nil {
			live, _ := objects.GetMetadata(t.Context(), sb.Client, indexed)
			assert.Equal(c, live.ResourceVersion, indexed.ResourceVersion)
		}
	})
}

func (r *rig) kubectl(t *testing.T, args ...string) string {
	t.Helper()
	return sb.Kubectl(t, append(args, "--namespace", r.namespace)...)
}

func (r *rig) field(t *testing.T, object, path string) string {
	t.Helper()
	return r.kubectl(t, "get", object, "--output", "jsonpath={"+path+"}")
}

func TestStaleVersionCreatesAnAbsentObjectAndNeverOverwritesOne(t *testing.T) {
	r := newRig(t)
	recording := sb.Record(t)
	r.expect(t, apply.Created, r.manifest(t, configMapYAML("a: ours")))
	assert.Len(t, recording.All(t).In(r.namespace).Named("settings"), 1, "a first apply needs no GET")

	stranger := r.configMap(t, "strangers", "")
	r.expect(t, apply.Conflict, r.manifest(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: strangers}, data: {a: b}}"),
		func(o *apply.Options) { o.Adoption = apply.AdoptNothing })
	assert.Equal(t, stranger.ResourceVersion, read(t, stranger).ResourceVersion)
}

func TestObjectsInSyncCostNoWriteEvenAfterARestart(t *testing.T) {
	r := newRig(t)
	documents := []string{
		crdYAML("rest"),
		"{apiVersion: rest.example.com/v1, kind: Widget, metadata: {name: w}, spec: {a: {b: 1}, list: [1], none: {}}}",
		fmt.Sprintf(deployment, "replicas: 2"),
		"{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {k: v}}",
		"{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {selector: {app: web}, ports: [{port: 80}]}}",
		"{apiVersion: v1, kind: ServiceAccount, metadata: {name: empty-list}, secrets: []}",
		"{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: deny}, spec: {podSelector: {}, ingress: []}}",
	}
	manifests := make([]apply.Manifest, len(documents))
	for i, document := range documents {
		manifests[i] = r.manifest(t, document)
	}
	all := func(r *rig, want apply.Action) sandbox.Requests {
		recording := sb.Record(t)
		for i, result := range r.Applier.Begin(r.options()).Apply(t.Context(), manifests...) {
			require.Equal(t, want, result.Action, "%s: %v", manifests[i].Ref(), result.Err)
		}
		return recording.All(t).In(r.namespace).Where(func(request sandbox.Request) bool { return request.As != "" })
	}
	all(r, apply.Created)
	r.kubectl(t, "patch", "deployment/web", "--subresource=status", "--patch", `{"status":{"replicas":1}}`)
	r.kubectl(t, "label", "deployment/web", "added=by-hand")
	r.catchUp(t, manifests[2])
	assert.Empty(t, all(r, apply.Unchanged))

	restarted := startRig(t, r.namespace)
	first := all(restarted, apply.Unchanged)
	assert.Empty(t, first.Writes())
	assert.Empty(t, first.Resource("widgets", "deployments", "secrets", "services", "networkpolicies"))
	assert.Empty(t, all(restarted, apply.Unchanged))
}

func TestEveryKindOfEditIsRepairedEvenIfMadeDuringARestart(t *testing.T) {
	r := newRig(t)
	r.expect(t, apply.Created, r.manifest(t, crdYAML("drift")))
	_, err := r.Catalog.Await(t.Context(), []schema.GroupVersionKind{{Group: "drift.example.com", Version: "v1", Kind: "Widget"}})
	require.NoError(t, err)
	web, container := fmt.Sprintf(deployment, "replicas: 2"), "/spec/template/spec/containers/0"
	widget := "{apiVersion: drift.example.com/v1, kind: Widget, metadata: {name: w}, spec: {a: 1}}"
	for _, c := range []struct{ document, patch string }{
		{web, `{"op":"replace","path":"` + container + `/image","value":"other"}`},
		{web, `{"op":"add","path":"` + container + `/args/-","value":"c"}`},
		{web, `{"op":"remove","path":"` + container + `/ports/0"}`},
		{web, `{"op":"remove","path":"` + container + `/resources"}`},
		{web, `{"op":"replace","path":"/metadata/managedFields","value":[{}]},{"op":"replace","path":"/spec/replicas","value":9}`},
		{widget, `{"op":"replace","path":"/spec/a","value":2}`},
		{widget, `{"op":"remove","path":"/spec/a"}`},
		{"{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {k: v}}", `{"op":"replace","path":"/data/k","value":"eA=="}`},
		{"{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: deny}, spec: {podSelector: {}, ingress: []}}",
			`{"op":"add","path":"/spec/ingress","value":[{}]}`},
	} {
		for _, restart := range []bool{false, true} {
			m := r.manifest(t, c.document)
			r.catchUp(t, m)
			address := r.Applier.Begin(r.options()).Apply(t.Context(), m)[0].Live
			before, err := objects.Get(t.Context(), sb.Client, address)
			require.NoError(t, err)
			require.NoError(t, sb.Client.Patch(t.Context(), before.DeepCopy(), client.RawPatch(types.JSONPatchType, []byte("["+c.patch+"]"))))
			if restart {
				r.Applier.Forget(r.track("shop"))
			}

			r.expect(t, apply.Repaired, m)
			after, err := objects.Get(t.Context(), sb.Client, address)
			require.NoError(t, err)
			assert.Equal(t, before.Object["spec"], after.Object["spec"], c.patch)
			assert.Equal(t, before.Object["data"], after.Object["data"], c.patch)
			r.expect(t, apply.Unchanged, m)
		}
	}
}

func TestRemovedOwnerLabelIsPutBack(t *testing.T) {
	r := newRig(t)
	m, strict := r.manifest(t, configMapYAML("a: b")), func(o *apply.Options) { o.Adoption = apply.AdoptNothing }
	r.expect(t, apply.Created, m, strict)
	r.kubectl(t, "label", "configmap/settings", "tenure.dev/owner-")
	r.expect(t, apply.Repaired, m, strict)
	assert.Len(t, r.Applier.Begin(r.options()).Mine(), 1)
}

func TestWhatIsGoneIsRememberedOnlyWhereItIsStillWanted(t *testing.T) {
	r := newRig(t)
	m := r.manifest(t, configMapYAML("a: b"))
	r.expect(t, apply.Created, m)
	for namespace, want := range map[string]apply.Action{r.namespace: apply.Repaired, "elsewhere": apply.Created} {
		r.kubectl(t, "delete", "configmap/settings")
		r.catchUp(t, m)
		r.Applier.Begin(r.options()).ForgetOutside(sets.New(namespace))
		r.expect(t, want, m)
	}
}

func TestFightIsSlowedAndTheRivalNamed(t *testing.T) {
	r := newRig(t)
	clock := clocktesting.NewFakePassiveClock(time.Now())
	r.Applier.Clock = clock
	m := r.manifest(t, configMapYAML("a: ours"))
	obj := r.expect(t, apply.Created, m).Live
	edit := func() {
		require.NoError(t, sb.Client.Patch(t.Context(), obj.DeepCopy(), client.RawPatch(types.MergePatchType, []byte(`{"data":{"a":"theirs"}}`)), client.FieldOwner("rival")))
	}
	for range 5 {
		edit()
		r.expect(t, apply.Repaired, m)
	}
	edit()
	result := r.expect(t, apply.Contested, m)
	require.ErrorContains(t, result.Err, "rival keeps changing data.a")
	clock.SetTime(clock.Now().Add(result.RetryAfter))
	r.expect(t, apply.Repaired, m)
	edit()
	assert.Equal(t, 2*result.RetryAfter, r.expect(t, apply.Contested, m).RetryAfter)
	r.expect(t, apply.Updated, r.manifest(t, configMapYAML("a: new")))
}

func TestAutoscaledReplicasNeitherFlapNorDip(t *testing.T) {
	r := newRig(t)
	three := r.manifest(t, fmt.Sprintf(deployment, "replicas: 3"))
	r.expect(t, apply.Created, three)
	r.kubectl(t, "scale", "deployment/web", "--replicas=6")
	r.expect(t, apply.Repaired, three)

	r.kubectl(t, "autoscale", "deployment/web", "--max=9")
	sandbox.Eventually(t, func(c *assert.CollectT) {
		assert.NoError(c, r.manager.GetClient().Get(t.Context(), client.ObjectKey{Namespace: r.namespace, Name: "web"}, &autoscalingv1.HorizontalPodAutoscaler{}))
	})
	r.expect(t, apply.Unchanged, three)
	r.expect(t, apply.Updated, r.manifest(t, fmt.Sprintf(deployment, "")))
	assert.Equal(t, "3", r.field(t, "deployment/web", ".spec.replicas"), "before the autoscaler has ever scaled")

	r.expect(t, apply.Updated, three)
	r.kubectl(t, "scale", "deployment/web", "--replicas=6")
	r.expect(t, apply.Unchanged, three)
	r.expect(t, apply.Updated, r.manifest(t, fmt.Sprintf(deployment, "minReadySeconds: 1")))
	assert.Equal(t, "6", r.field(t, "deployment/web", ".spec.replicas"))
}

func TestScalingByHandIsDriftAndScalingByAProgramIsNot(t *testing.T) {
	r := newRig(t)
	three := r.manifest(t, fmt.Sprintf(deployment, "replicas: 3"))
	r.expect(t, apply.Created, three)
	scaleAs := func(manager string) {
		r.kubectl(t, "patch", "deployment/web", "--subresource=scale", "--type=merge", "--field-manager", manager, "--patch", `{"spec":{"replicas":6}}`)
	}
	for _, console := range []string{"k9s", "Mozilla", "oc.exe"} {
		scaleAs(console)
		r.expect(t, apply.Repaired, three)
	}
	scaleAs("cluster-proportional-autoscaler")
	r.expect(t, apply.Unchanged, three)
	assert.Equal(t, "6", r.field(t, "deployment/web", ".spec.replicas"))
}

func TestTenantLearnsNothingOfAPredecessorsSecretThatItMayNotRead(t *testing.T) {
	r := newRig(t)
	secret := func(password string) apply.Manifest {
		return r.manifest(t, "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: "+password+"}}")
	}
	as := func(name string, rules ...rbacv1.PolicyRule) func(*apply.Options) {
		actor := r.account(t, name, rules...)
		return func(o *apply.Options) { o.Actor, o.Tenant, o.OnlyNamespace = actor, true, r.namespace }
	}
	may := func(verb string) rbacv1.PolicyRule {
		return rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"secrets"}, Verbs: []string{verb}}
	}
	r.expect(t, apply.Created, secret("right"))

	blind := as("blind")
	right, wrong := r.expect(t, apply.Failed, secret("right"), blind), r.expect(t, apply.Failed, secret("wrong"), blind)
	assert.Equal(t, wrong.Err.Error(), right.Err.Error())

	r.expect(t, apply.Unchanged, secret("right"), as("getter", may("get")))
	lister := as("lister", may("list"))
	r.expect(t, apply.Unchanged, secret("right"), lister)
	recording := sb.Record(t)
	r.expect(t, apply.Unchanged, secret("right"), lister)
	assert.Empty(t, recording.All(t).In(r.namespace).Where(func(request sandbox.Request) bool { return request.As != "" }), "it is asked once")
}

func TestIgnoredFieldsAreSetOnceAndThenLeftAlone(t *testing.T) {
	r := newRig(t)
	ignoring := func(spec string) apply.Manifest {
		m := r.manifest(t, fmt.Sprintf(deployment, spec))
		m.Ignore = []apply.Path{{"spec", "minReadySeconds"}, {"spec", "template", "spec", "containers", "*", "image"}}
		return m
	}
	const both = ".spec.minReadySeconds} {.spec.template.spec.containers[0].image"
	r.expect(t, apply.Created, ignoring("minReadySeconds: 1"))
	r.kubectl(t, "set", "image", "deployment/web", "web=other")
	r.expect(t, apply.Unchanged, ignoring("minReadySeconds: 1"))
	r.expect(t, apply.Updated, ignoring("minReadySeconds: 2"))
	assert.Equal(t, "1 other", r.field(t, "deployment/web", both))

	r.expect(t, apply.Updated, r.manifest(t, fmt.Sprintf(deployment, "minReadySeconds: 2")))
	assert.Equal(t, "2 example.com/web:1", r.field(t, "deployment/web", both))
}

func TestOwnerReferencesComeAndGoWithoutTouchingBodies(t *testing.T) {
	r := newRig(t)
	track := r.create(t, trackYAML("shop", ""))
	referring := func(o *apply.Options) {
		o.OwnerReference = &metav1.OwnerReference{APIVersion: track.APIVersion, Kind: track.Kind, Name: track.Name, UID: track.UID}
	}
	m := r.manifest(t, configMapYAML("a: b"))
	assert.Len(t, r.expect(t, apply.Created, m, referring).Live.OwnerReferences, 1)
	assert.Empty(t, r.expect(t, apply.Updated, m).Live.OwnerReferences)

	session := r.Applier.Begin(r.options(referring))
	require.Empty(t, session.SetReferences(t.Context(), session.Mine()))
	assert.Len(t, r.expect(t, apply.Unchanged, m, referring).Live.OwnerReferences, 1)

	r.kubectl(t, "label", "configmap/settings", "tenure.dev/keep=true")
	assert.Empty(t, r.expect(t, apply.Updated, m, referring).Live.OwnerReferences, "a kept object is out of the garbage collector's reach")
}

func TestDryRunWritesNothing(t *testing.T) {
	r := newRig(t)
	r.expect(t, apply.Created, r.manifest(t, configMapYAML("a: b")))
	r.configMap(t, "helms", "annotations: {meta.helm.sh/release-name: shop}")
	recording := sb.Record(t)
	results := r.Applier.Begin(r.options(func(o *apply.Options) { o.DryRun, o.Adoption = true, apply.AdoptAll })).Apply(t.Context(),
		r.manifest(t, configMapYAML("a: c")),
		r.manifest(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: helms}}"),
		r.manifest(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: new, namespace: previewed}}"),
		r.manifest(t, "{apiVersion: v1, kind: Namespace, metadata: {name: previewed}}"),
		r.manifest(t, "{apiVersion: preview.example.com/v1, kind: Widget, metadata: {name: w}}"),
		r.manifest(t, crdYAML("preview")))

	for i, want := range []apply.Action{apply.Updated, apply.Adopted, apply.Created, apply.Created, apply.Created, apply.Created} {
		assert.Equal(t, want, results[i].Action, results[i].Err)
	}
	assert.Empty(t, recording.All(t).Writes().Named("helms", "previewed", "widgets.preview.example.com"))
	assert.Equal(t, "b", r.field(t, "configmap/settings", ".data.a"))
}

func TestBadManifestsFailAloneAndLeakNothing(t *testing.T) {
	r := newRig(t)
	bad := map[string]string{
		"{apiVersion: v1, kind: configmap, metadata: {name: a}}":                             "does not serve this kind",
		"{apiVersion: v1, kind: Namespace, metadata: {name: a}}":                             "cluster-scoped",
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: default}}":         "only its own",
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {a: true}}}":          "only strings",
		"{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {pin: 987654}}":     "refused this Secret",
		"{apiVersion: v1, kind: Secret, metadata: {name: b}, stringData: {'a b': '987654'}}": "data[a b]",
	}
	for document, want := range bad {
		results := r.Applier.Begin(r.options(func(o *apply.Options) { o.OnlyNamespace = r.namespace })).
			Apply(t.Context(), r.manifest(t, document), r.manifest(t, configMapYAML("a: b")))
		require.ErrorContains(t, results[0].Err, want)
		assert.NotContains(t, results[0].Err.Error(), "987654")
		require.NoError(t, results[1].Err)
	}
}
