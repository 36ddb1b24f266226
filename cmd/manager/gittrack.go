package main

import (
	"errors"
	"flag"

	"sigs.k8s.io/controller-runtime/pkg/manager"

	gittrackv1 "github.com/tenure-operator/tenure/apis/gittrack/v1alpha1"
	controllers "github.com/tenure-operator/tenure/controllers/gittrack"
	"github.com/tenure-operator/tenure/internal/platform"
	webhooks "github.com/tenure-operator/tenure/webhooks/gittrack"
)

func gitTrackGroup(flags *flag.FlagSet) group {
	defaultMode := gittrackv1.OwnershipAnnotation
	flags.Func("default-ownership-mode", "The ownership mode of a track that gives none: Annotation or OwnerReference. (default Annotation)",
		func(value string) error {
			defaultMode = gittrackv1.OwnershipMode(value)
			if defaultMode != gittrackv1.OwnershipAnnotation && defaultMode != gittrackv1.OwnershipOwnerReference {
				return errors.New("it must be Annotation or OwnerReference")
			}
			return nil
		})

	return group{
		addToScheme: gittrackv1.AddToScheme,
		setup: func(mgr manager.Manager, services *platform.Platform) error {
			webhooks.Register(mgr, defaultMode)
			return (&controllers.Tracks{Platform: services}).Register(mgr)
		},
	}
}
