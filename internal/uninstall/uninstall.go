// Package uninstall frees Tenure's resources from finalizers that no manager is left to remove. Otherwise the
// deletion of such a resource, and of its namespace, would never end.
package uninstall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/tenure-operator/tenure/apis/shared"
	"github.com/tenure-operator/tenure/internal/objects"
)

const concurrency = 16

var errRunning = errors.New("has not stopped")

// Step releases the resources of API groups that Tenure no longer serves.
type Step struct {
	client    client.Client
	discovery *discovery.DiscoveryClient
	namespace string
}

// New returns the Step for the managers in a namespace.
func New(config *rest.Config, namespace string) (Step, error) {
	objectClient, clientErr := client.New(config, client.Options{})
	discoveryClient, discoveryErr := discovery.NewDiscoveryClientForConfig(config)
	return Step{objectClient, discoveryClient, namespace}, cmp.Or(clientErr, discoveryErr)
}

// Run waits until no manager serves a group, such as installer.tenure.dev, and then removes Tenure's finalizer from
// all of the group's resources. It deletes nothing. It keeps trying until the context ends.
func (s Step) Run(ctx context.Context, group string) error {
	for {
		err := s.checkStopped(ctx, client.HasLabels{group + "/served"})
		if err == nil {
			err = s.releaseGroup(ctx, group)
		}
		if err == nil {
			return nil
		}
		log.FromContext(ctx).Info("Not done yet", "group", group, "reason", err.Error())
		select {
		case <-ctx.Done():
			return fmt.Errorf("releasing %s: %w", group, err)
		case <-time.After(time.Second):
		}
	}
}

// DropLease deletes the leader's Lease, unless a manager remains. A leader that loses its rights before it stops
// cannot give the Lease up, and the next installation would wait for it to expire.
func (s Step) DropLease(ctx context.Context, name string) error {
	err := s.checkStopped(ctx, client.MatchingLabels{"app.kubernetes.io/name": "tenure"})
	if err == nil {
		err = s.client.Delete(ctx, &coordinationv1.Lease{Namespace: s.namespace, Name: name})
	}
	if errors.Is(err, errRunning) {
		return nil
	}
	return client.IgnoreNotFound(err)
}

func (s Step) checkStopped(ctx context.Context, managers client.ListOption) error {
	var pods corev1.PodList
	if err := s.client.List(ctx, &pods, client.InNamespace(s.namespace), managers); err != nil {
		return err
	}
	if i := slices.IndexFunc(pods.Items, mayRun); i >= 0 {
		return fmt.Errorf("the manager in pod %s/%s %w", s.namespace, pods.Items[i].Name, errRunning)
	}
	return nil
}

// mayRun is false past the end of a pod's grace period too: on a lost node, the pod would be listed for ever.
func mayRun(pod corev1.Pod) bool {
	ended := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
	return !ended && (pod.DeletionTimestamp == nil || time.Now().Before(pod.DeletionTimestamp.Time))
}

func (s Step) releaseGroup(ctx context.Context, group string) error {
	version := schema.GroupVersion{Group: group, Version: "v1alpha1"}
	served, err := s.discovery.ServerResourcesForGroupVersion(version.String())
	if err != nil {
		return client.IgnoreNotFound(err) // Its CRDs were never installed.
	}
	for _, resource := range served.APIResources {
		if slices.Contains(resource.Verbs, "list") { // Unlike a subresource.
			err = errors.Join(err, s.releaseKind(ctx, version.WithKind(resource.Kind)))
		}
	}
	return err
}

// releaseKind goes on past an object that fails, and reports the first failure.
func (s Step) releaseKind(ctx context.Context, kind schema.GroupVersionKind) error {
	var patches errgroup.Group
	patches.SetLimit(concurrency)
	for object, err := range objects.ListMetadata(ctx, s.client, kind) {
		if err != nil {
			return errors.Join(err, patches.Wait())
		}
		patches.Go(func() error { return s.release(ctx, object) })
	}
	return patches.Wait()
}

func (s Step) release(ctx context.Context, object *objects.Metadata) error {
	before := object.DeepCopy()
	if !controllerutil.RemoveFinalizer(object, shared.Finalizer) {
		return nil
	}
	// The patch replaces the whole list, which must therefore still be the one that was read.
	err := s.client.Patch(ctx, object, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("%s %s: %w", before.Kind, client.ObjectKeyFromObject(before), err)
	}
	log.FromContext(ctx).Info("Released", "kind", before.Kind, "namespace", before.Namespace, "name", before.Name)
	return nil
}
