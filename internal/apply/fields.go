package apply

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v7/fieldpath"

	"github.com/tenure-operator/tenure/internal/kinds"
	"github.com/tenure-operator/tenure/internal/objects"
)

// Trim cuts an object down to what the applier judges it by.
func Trim(obj *objects.Metadata) *objects.Metadata {
	slim := objects.Slim(obj)
	for _, entry := range obj.ManagedFields {
		if isOurs(entry) || entry.Subresource == "scale" || holdsForeignData(obj, entry) {
			entry.Time = nil
			slim.ManagedFields = append(slim.ManagedFields, entry)
		}
	}
	return slim
}

func isOurs(entry metav1.ManagedFieldsEntry) bool {
	return entry.Manager == FieldManager && entry.Operation == metav1.ManagedFieldsOperationApply && entry.Subresource == ""
}

// appliedFields returns the set of fields that Tenure has applied to obj and still holds, in its stored form.
func appliedFields(obj *objects.Metadata) []byte {
	if i := slices.IndexFunc(obj.ManagedFields, isOurs); i >= 0 {
		return obj.ManagedFields[i].FieldsV1.GetRawBytes()
	}
	return nil
}

func parseFields(stored []byte) (*fieldpath.Set, error) {
	fields := fieldpath.NewSet()
	if len(stored) == 0 {
		return fields, nil
	}
	if err := fields.FromJSON(bytes.NewReader(stored)); err != nil {
		return nil, fmt.Errorf("reading metadata.managedFields: %w", err)
	}
	return fields, nil
}

func hasForeignData(obj *objects.Metadata) bool {
	return slices.ContainsFunc(obj.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool { return holdsForeignData(obj, entry) })
}

func holdsForeignData(obj *objects.Metadata, entry metav1.ManagedFieldsEntry) bool {
	if gvk := obj.GroupVersionKind(); isOurs(entry) || gvk != kinds.Secret && gvk != kinds.ConfigMap {
		return false
	}
	fields, err := parseFields(entry.FieldsV1.GetRawBytes())
	return err == nil && !dataKeys(fields).Empty()
}

// dataKeys returns those of fields that are keys of a Secret or a ConfigMap.
func dataKeys(fields *fieldpath.Set) *fieldpath.Set {
	keys := fieldpath.NewSet()
	fields.Iterate(func(path fieldpath.Path) {
		if name := path[0].FieldName; len(path) == 2 && name != nil && (*name == "data" || *name == "binaryData") {
			keys.Insert(path.Copy())
		}
	})
	return keys
}

// reassign returns obj's managed fields with those that pick chooses moved from their managers to Tenure.
// What was written through a subresource, such as status or scale, stays where it is.
func reassign(obj *objects.Metadata, pick func(manager string, fields *fieldpath.Set) *fieldpath.Set) (entries []metav1.ManagedFieldsEntry, changed bool, err error) {
	ours := metav1.ManagedFieldsEntry{Manager: FieldManager, Operation: metav1.ManagedFieldsOperationApply, APIVersion: obj.APIVersion, FieldsType: "FieldsV1"}
	ourFields := fieldpath.NewSet()
	add := func(entry metav1.ManagedFieldsEntry, fields *fieldpath.Set) error {
		stored, err := fields.ToJSON()
		if entry.FieldsV1 = metav1.NewFieldsV1(string(stored)); !fields.Empty() {
			entries = append(entries, entry)
		}
		return err
	}
	for _, entry := range obj.ManagedFields {
		fields, err := parseFields(entry.FieldsV1.GetRawBytes())
		if err != nil {
			return nil, false, err
		}
		if isOurs(entry) {
			ours, ourFields = entry, ourFields.Union(fields)
			continue
		}
		if entry.Subresource == "" {
			taken := pick(entry.Manager, fields)
			ourFields, fields, changed = ourFields.Union(taken), fields.Difference(taken), changed || !taken.Empty()
		}
		if err := add(entry, fields); err != nil {
			return nil, false, err
		}
	}
	err = add(ours, ourFields)
	return entries, changed, err
}

// describeRival names who has taken which of the fields that Tenure held.
func describeRival(obj *objects.Metadata, held []byte) string {
	const shown = 3
	ours, err := parseFields(held)
	latest := metav1.ManagedFieldsEntry{Manager: "something"}
	for _, entry := range obj.ManagedFields {
		if entry.Manager == FieldManager || entry.Subresource == "status" {
			continue
		}
		if latest.Time == nil || latest.Time.Before(entry.Time) {
			latest = entry
		}
		fields, unreadable := parseFields(entry.FieldsV1.GetRawBytes())
		if err != nil || unreadable != nil {
			continue
		}
		var paths []string
		fields.Intersection(ours).Leaves().Iterate(func(path fieldpath.Path) { paths = append(paths, strings.TrimPrefix(path.String(), ".")) })
		if len(paths) > 0 {
			return fmt.Sprintf("%s keeps changing %s", entry.Manager, strings.Join(paths[:min(len(paths), shown)], ", "))
		}
	}
	return latest.Manager + " keeps changing it"
}
