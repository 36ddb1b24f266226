package main

import (
	"flag"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/tenure-operator/tenure/internal/platform"
)

func cleanupGroup(*flag.FlagSet) group {
	return group{
		addToScheme: func(*runtime.Scheme) error { return nil },
		setup:       func(manager.Manager, *platform.Platform) error { return nil },
	}
}
