package v1alpha1

import "github.com/tenure-operator/tenure/apis/shared"

// Bounds on what a track's status records.
const (
	// MaxKinds is the length of status.kinds.
	MaxKinds = 2000
	// MaxRunOnce is the length of status.runOnce, and so the most run-once objects that a track can declare.
	MaxRunOnce = 500
)

// GitTrackStatus reports how far the cluster is equal to git.
type GitTrackStatus struct {
	shared.Status `json:",inline"`

	// commit is the last commit that was read. The counts and lists below describe it.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	Commit string `json:"commit,omitempty"`
	// appliedCommit is the last commit whose objects were all applied.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	AppliedCommit string `json:"appliedCommit,omitempty"`

	ObjectCounts `json:",inline"`

	// failures are the first of the files that could not be read and the objects that could not be applied or pruned.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	Failures []Failure `json:"failures,omitempty"`
	// filesSkipped counts the files and folders that were left out because they are not manifests.
	// +optional
	FilesSkipped int32 `json:"filesSkipped,omitempty"`
	// skipped are the first of them.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	Skipped []SkippedFile `json:"skipped,omitempty"`
	// spared are the first of the objects that have left git and are not pruned, with the reasons.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	Spared []shared.Finding `json:"spared,omitempty"`
	// unhealthy are the first of the objects that are not healthy, with the reasons.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	Unhealthy []shared.Finding `json:"unhealthy,omitempty"`

	// held describes a prune or a recreation that waits for approval.
	// +optional
	Held *shared.Hold `json:"held,omitempty"`
	// preview is what the track would do. It is there while spec.dryRun is set.
	// +optional
	Preview *Preview `json:"preview,omitempty"`

	// kinds lists the kinds that the track may own objects of, in the form "Deployment.apps".
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=2000
	// +kubebuilder:validation:items:MaxLength=317
	Kinds []string `json:"kinds,omitempty"`
	// pruneBase is how many objects the track owned before the prune that is still to be done came up. That
	// prune is measured against it, so that objects applied since do not make it look smaller.
	// +optional
	PruneBase *int32 `json:"pruneBase,omitempty"`
	// runOnce records the Jobs that remove themselves, so that each version of a manifest runs once.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=500
	RunOnce []RunRecord `json:"runOnce,omitempty"`
}

// ObjectCounts says what became of the objects that a commit declares.
type ObjectCounts struct {
	// objectsDiscovered counts the objects that the commit declares.
	// +optional
	ObjectsDiscovered int32 `json:"objectsDiscovered"`
	// objectsApplied counts those that the track has made or adopted, from this commit or an earlier one.
	// +optional
	ObjectsApplied int32 `json:"objectsApplied"`
	// objectsInSync counts those that need no change.
	// +optional
	ObjectsInSync int32 `json:"objectsInSync"`
	// objectsIgnored counts those in sync that are no longer compared with git: the ones with the update
	// strategy "never", and Jobs that have had their one run.
	// +optional
	ObjectsIgnored int32 `json:"objectsIgnored"`
	// objectsHealthy counts the applied objects that kstatus finds current.
	// +optional
	ObjectsHealthy int32 `json:"objectsHealthy"`
}

// Failure is a file that could not be read, or an object that could not be applied or pruned.
type Failure struct {
	// file is the path from the root of the repository. An object that has left git has none.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	File string `json:"file,omitempty"`
	// line counts from 1, and is absent where the whole file is meant.
	// +optional
	Line int32 `json:"line,omitempty"`
	// object is absent if the file could not be read far enough to tell.
	// +optional
	Object *shared.ObjectRef `json:"object,omitempty"`
	// reason is the cause, in one CamelCase word.
	// +kubebuilder:validation:MaxLength=64
	Reason string `json:"reason"`
	// message gives the details.
	// +kubebuilder:validation:MaxLength=1024
	Message string `json:"message"`
}

// SkippedFile is a file or a folder that was left out on purpose.
type SkippedFile struct {
	// file is the path from the root of the repository.
	// +kubebuilder:validation:MaxLength=1024
	File string `json:"file"`
	// reason says why.
	// +kubebuilder:validation:MaxLength=1024
	Reason string `json:"reason"`
}

// Preview is what a track would do with a commit.
type Preview struct {
	// create counts the objects that would be made.
	Create int32 `json:"create"`
	// change counts the objects that would be updated, adopted or recreated.
	Change int32 `json:"change"`
	// prune counts the objects that would be deleted, once any hold is approved.
	Prune int32 `json:"prune"`
	// hold says why the deletions would wait for approval, if they would.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	Hold string `json:"hold,omitempty"`
	// sample names the first objects of each of the three groups. The reason is what would be done.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=60
	Sample []shared.Finding `json:"sample,omitempty"`
}

// RunRecord says that one version of a run-once object's manifest has had its run.
type RunRecord struct {
	// object names the object, which may be gone.
	Object shared.ObjectRef `json:"object"`
	// digest identifies the version of the manifest.
	// +kubebuilder:validation:MaxLength=64
	Digest string `json:"digest"`
	// unconfirmed is set from just before the object is sent until the API server is known to have made it.
	// +optional
	Unconfirmed bool `json:"unconfirmed,omitempty"`
}
