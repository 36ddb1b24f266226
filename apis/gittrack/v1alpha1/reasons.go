package v1alpha1

// ConditionHealthy is true when kstatus finds every declared object current. Ready does not wait for it.
const ConditionHealthy = "Healthy"

// Reasons of the Ready condition, besides those in package shared. Entries of status.failures use them too.
const (
	// ReasonSynced means that the commit is applied, and that what left git is pruned or spared.
	ReasonSynced = "Synced"
	// ReasonDryRun means that status.preview describes the commit.
	ReasonDryRun = "DryRun"
	// ReasonFetching means that the track waits for the git server.
	ReasonFetching = "Fetching"
	// ReasonFetchFailed means that the repository or the reference could not be fetched.
	ReasonFetchFailed = "FetchFailed"
	// ReasonAuthenticationFailed means that the deploy key is missing, unusable or refused, or that the
	// server could not prove who it is.
	ReasonAuthenticationFailed = "AuthenticationFailed"
	// ReasonLimitExceeded means that the repository or the folder is past one of the limits.
	ReasonLimitExceeded = "LimitExceeded"
	// ReasonRenderFailed means that nothing could be read from the commit, as when it lacks subPath.
	ReasonRenderFailed = "RenderFailed"
	// ReasonInvalidManifest means that a file or a document cannot be applied as it is written.
	ReasonInvalidManifest = "InvalidManifest"
	// ReasonApplyFailed means that the API server refused an object, or does not serve its kind.
	ReasonApplyFailed = "ApplyFailed"
	// ReasonContested means that something keeps changing an object back, so its repairs are slowed.
	ReasonContested = "Contested"
	// ReasonTerminating means that a declared object is being deleted, and is made again once it is gone.
	ReasonTerminating = "Terminating"
	// ReasonPruneFailed means that an object that left git could not be deleted, or not be shown safe to delete.
	ReasonPruneFailed = "PruneFailed"
	// ReasonModeNotSwitched means that some objects' owner references are not yet as spec.ownershipMode says.
	ReasonModeNotSwitched = "ModeNotSwitched"
)

// Reasons of the Healthy condition.
const (
	// ReasonHealthy means that every declared object is current.
	ReasonHealthy = "Healthy"
	// ReasonProgressing means that some objects are missing or on their way, and that none has failed.
	ReasonProgressing = "Progressing"
	// ReasonUnhealthy means that an object has failed.
	ReasonUnhealthy = "Unhealthy"
	// ReasonHealthUnknown means that an object could not be read, or that the track does not look at present.
	ReasonHealthUnknown = "HealthUnknown"
)

// Reasons in status.spared, besides those of the deletion gate.
const (
	// ReasonPruneOff means that spec.prune is false.
	ReasonPruneOff = "PruneOff"
	// ReasonHandOver means that another track on the repository declares the object, and is to take it over.
	ReasonHandOver = "HandOver"
	// ReasonInDoubt means that a file that cannot be read may still declare the object.
	ReasonInDoubt = "InDoubt"
)
