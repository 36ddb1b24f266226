package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

const tableHeading = "## Values\n"

var jsonTypes = map[string]string{
	yaml.NodeTagString: "string", yaml.NodeTagInt: "integer", yaml.NodeTagBool: "boolean",
	yaml.NodeTagSeq: "array", yaml.NodeTagMap: "object",
}

// schema is a JSON schema. Its keywords are open, since values.yaml may add any.
type schema map[string]any

// describeValues writes values.schema.json and the README's table from values.yaml.
func describeValues() error {
	values, err := yaml.ReadFile(filepath.Join(chartDir, "values.yaml"))
	if err != nil {
		return err
	}
	var table strings.Builder
	root, err := describeSection(values.YNode(), "", &table)
	if err != nil {
		return err
	}
	root["$schema"] = "http://json-schema.org/draft-07/schema#"
	encoded, err := json.MarshalIndent(root, "", "  ")
	if err != nil {
		return err
	}
	readmePath := filepath.Join(chartDir, "README.md")
	readme, err := os.ReadFile(readmePath)
	if err != nil {
		return err
	}
	introduction, _, _ := strings.Cut(string(readme), tableHeading)
	readme = []byte(introduction + tableHeading + "\n| Value | Default | Meaning |\n|---|---|---|\n" + table.String())
	return errors.Join(
		os.WriteFile(filepath.Join(chartDir, "values.schema.json"), append(encoded, '\n'), 0o644),
		os.WriteFile(readmePath, readme, 0o644),
	)
}

// describeSection returns the schema of a mapping that allows no other keys, and adds its values to the table.
// A key with a comment is a value, and one without is a section in turn.
func describeSection(section *yaml.Node, prefix string, table *strings.Builder) (schema, error) {
	if section.Kind != yaml.MappingNode || len(section.Content) == 0 {
		return nil, fmt.Errorf("values.yaml:%d: describe this value in a comment above it", section.Line)
	}
	properties, required := map[string]schema{}, []string{}
	for i := 0; i < len(section.Content); i += 2 {
		key, value := section.Content[i], section.Content[i+1]
		var err error
		if key.HeadComment == "" {
			properties[key.Value], err = describeSection(value, prefix+key.Value+".", table)
		} else {
			properties[key.Value], err = describeValue(value, key.HeadComment, prefix+key.Value, table)
		}
		if err != nil {
			return nil, err
		}
		// Helm drops a key that is set to null. That empties a list, a map or an optional string, but a template
		// would read a missing number as 0.
		if key.HeadComment == "" || (value.Kind == yaml.ScalarNode && value.Value != "") {
			required = append(required, key.Value)
		}
	}
	return schema{"type": "object", "additionalProperties": false, "properties": properties, "required": required}, nil
}

func describeValue(value *yaml.Node, comment, path string, table *strings.Builder) (schema, error) {
	description, keywords, _ := strings.Cut(strings.ReplaceAll("\n"+comment, "\n#", ""), "@schema")
	description = strings.TrimSpace(description)
	described := schema{"type": jsonTypes[value.ShortTag()], "description": description}
	var fallback any
	if err := errors.Join(yaml.Unmarshal([]byte(keywords), &described), value.Decode(&fallback)); err != nil {
		return nil, fmt.Errorf("values.yaml:%d: %w", value.Line, err)
	}
	shown, err := json.Marshal(fallback)
	fmt.Fprintf(table, "| `%s` | `%s` | %s |\n", path, shown, description)
	return described, err
}
