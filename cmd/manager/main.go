// Command manager is the Tenure operator.
package main

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	_ "time/tzdata" // The image has no files of its own.

	"github.com/go-logr/logr"
	_ "golang.org/x/crypto/x509roots/fallback" // Used only where the system has no roots, as in the image.
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
)

// version is set by the linker.
var version = "dev"

// gcPercent trades processor time, of which the operator uses little, for memory. At Go's default of 100, half
// of the heap is garbage at every peak.
const gcPercent = 25

func main() {
	options := bindOptions(flag.CommandLine)
	flag.Parse()
	command := runManager
	if flag.Arg(0) == "uninstall" {
		command = runUninstall
		_ = flag.CommandLine.Parse(flag.Args()[1:]) // It exits on an error.
	}
	if options.showVersion {
		fmt.Println("tenure", version)
		return
	}

	// The usual zap set-up samples lines, and every deletion must have its own.
	handler := slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: options.logLevel})
	slog.SetDefault(slog.New(handler)) // For net/http, which uses the log package.
	logger := logr.FromSlogHandler(handler)
	ctrl.SetLogger(logger)
	klog.SetLogger(logger)

	err := options.validate(flag.Args())
	if err == nil {
		err = command(ctrl.SetupSignalHandler(), options)
	}
	if err != nil {
		logger.Error(err, "Tenure stopped")
		os.Exit(1)
	}
}

func runManager(ctx context.Context, options *options) error {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	mgr, err := newManager(ctx, options)
	if err != nil {
		return err
	}
	ctrl.Log.Info("Starting Tenure", "version", version)
	return mgr.Start(ctx)
}
