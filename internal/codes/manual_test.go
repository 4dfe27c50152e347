package codes

import (
	"cmp"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the manual's list of codes")

const manual = "../../docs/formats/codes.md"

const introduction = `# Warning and reason codes

Every warning and reason has a ` + "`code`" + ` for programs and a ` + "`message`" + ` for people. The message names the hosts
concerned and says what to do. Its wording may change between releases, but a code keeps its name and meaning.

Each code is listed once, under the part of headroom that gives it most. Other commands may give it too: the warnings
about an input, for instance, appear in every result that is made from that input.
`

type declaration struct{ name, code, meaning, area string }

// declarations reads this package's constants, in the order of the manual.
func declarations(t *testing.T) (all []declaration) {
	files, _ := filepath.Glob("*.go")
	for _, path := range slices.DeleteFunc(files, func(f string) bool { return strings.HasSuffix(f, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for _, decl := range file.Decls {
			block := decl.(*ast.GenDecl)
			for _, spec := range block.Specs {
				value := spec.(*ast.ValueSpec)
				d := declaration{name: value.Names[0].Name, area: strings.TrimSuffix(oneLine(block.Doc), ".")}
				d.code, _ = strconv.Unquote(value.Values[0].(*ast.BasicLit).Value)
				meaning, ok := strings.CutPrefix(oneLine(value.Doc), d.name+" means that ")
				if !ok || d.area == "" {
					t.Fatalf("%s: %s needs the comment \"// %[2]s means that ...\", in a block with a comment such as \"// Codes from plan.\"", path, d.name)
				}
				programs := []string{"esxcli", "headroom", "libvirt", "node_exporter"}
				if first, _, _ := strings.Cut(meaning, " "); first == strings.ToLower(first) && !slices.Contains(programs, first) {
					meaning = strings.ToUpper(meaning[:1]) + meaning[1:]
				}
				d.meaning = meaning
				all = append(all, d)
			}
		}
	}
	slices.SortFunc(all, func(a, b declaration) int { return cmp.Or(cmp.Compare(a.area, b.area), cmp.Compare(a.code, b.code)) })
	return all
}

func oneLine(comment *ast.CommentGroup) string {
	return strings.Join(strings.Fields(comment.Text()), " ")
}

func TestEachCodeIsDeclaredOnce(t *testing.T) {
	seen := map[string]string{}
	for _, d := range declarations(t) {
		if !regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`).MatchString(d.code) {
			t.Errorf("%s: write %q as lower-case words joined by hyphens", d.name, d.code)
		}
		if other := seen[d.code]; other != "" {
			t.Errorf("%s and %s are both %q: keep one", other, d.name, d.code)
		}
		seen[d.code] = d.name
	}
}

func TestManualListsTheDeclaredCodes(t *testing.T) {
	want, area := introduction, ""
	for _, d := range declarations(t) {
		if d.area != area {
			area = d.area
			want += fmt.Sprintf("\n## %s\n\n| Code | Meaning |\n|---|---|\n", area)
		}
		want += fmt.Sprintf("| `%s` | %s |\n", d.code, d.meaning)
	}
	if *update {
		if err := os.WriteFile(manual, []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(manual); err != nil || strings.ReplaceAll(string(got), "\r\n", "\n") != want {
		t.Errorf("docs/formats/codes.md differs from the declarations (%v). Run: go generate ./internal/codes", err)
	}
}
