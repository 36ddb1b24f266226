package shared

// MarkPrefix starts the name of every label, annotation and finalizer of Tenure's.
const MarkPrefix = "tenure.dev/"

// Marks that users write.
const (
	// KeepLabel, set to "true" as a label or an annotation, stops Tenure from deleting an object.
	KeepLabel = MarkPrefix + "keep"
	// TTLLabel asks for an object's deletion after a duration, or at a time.
	TTLLabel = MarkPrefix + "ttl"
	// RunAnnotation asks for a sync, run or retry each time that its value changes.
	RunAnnotation = MarkPrefix + "run"
	// ApproveAnnotation releases the hold whose digest it repeats.
	ApproveAnnotation = MarkPrefix + "approve"
	// UpdateStrategyAnnotation, on a manifest, says how a change reaches the live object.
	UpdateStrategyAnnotation = MarkPrefix + "update-strategy"
)

// Marks that Tenure writes. They are stored data: every later release must read them.
const (
	// OwnerLabel selects the objects of one owner.
	OwnerLabel = MarkPrefix + "owner"
	// OwnerAnnotation names an object's owner, and the object that the mark was written on.
	OwnerAnnotation = MarkPrefix + "owner-reference"
	// DigestAnnotation identifies the manifest that was last applied to an object.
	DigestAnnotation = MarkPrefix + "digest"
	// ExpiryAnnotation records when an object's TTL ends.
	ExpiryAnnotation = MarkPrefix + "expires"
	// HandledRunAnnotation records the last RunAnnotation value that was acted on.
	HandledRunAnnotation = MarkPrefix + "handled-run"
	// UsedApprovalAnnotation records the last ApproveAnnotation value that released a hold.
	UsedApprovalAnnotation = MarkPrefix + "used-approval"
	// StartedAnnotation records an action's latest run, before that run's Job is made.
	StartedAnnotation = MarkPrefix + "started"
	// ActionAnnotation, on a pod, names the action that it runs.
	ActionAnnotation = MarkPrefix + "action"
	// InstallationLabel, set to "true", is on every object that is part of Tenure itself.
	InstallationLabel = MarkPrefix + "installation"
	// Finalizer holds one of Tenure's resources until what it made is gone.
	Finalizer = MarkPrefix + "finalizer"
)
