// Package cpu says which processor a host has, and which side-channel flaws that processor has.
//
// The answers come from catalog.yaml, which describes the flaws and the generations, and beneath it
// from intel.tsv, which is generated from Intel's list of affected processors. To take in a new revision
// of the list, set INTEL_CSV to its absolute path (or several, oldest first, joined as in PATH) and run
// go generate.
package cpu

//go:generate go run ./intelgen intel.tsv $INTEL_CSV

import (
	"maps"
	"regexp"
	"strings"

	"headroom/internal/estate"
)

// Vendor is a maker of processors.
type Vendor string

// The vendors. Any other is "".
const (
	Intel Vendor = "intel"
	AMD   Vendor = "amd"
)

// Processor is what a catalogue knows of a CPU.
type Processor struct {
	// Generation is a name such as "Cascade Lake", or "" if the CPU is not known.
	Generation string
	// GenerationID is the id by which the catalogue and the rules refer to it, such as "cascade-lake".
	GenerationID string
	Vendor       Vendor
	// Exact is true if the real family, model and stepping were seen, so that no source could say more.
	Exact     bool
	signature signature
	answers   answers
}

// Has says whether the processor has a flaw. It is Unknown where the catalogue is silent, and where
// the parts that the CPU could be do not agree.
func (p Processor) Has(flaw Flaw) Answer { return p.answers[flaw] }

// With gives the processor with some answers replaced, by a source that knows it better.
func (p Processor) With(better map[Flaw]Answer) Processor {
	if len(better) > 0 {
		all := answers{}
		maps.Copy(all, p.answers)
		maps.Copy(all, better)
		p.answers = all
	}
	return p
}

type identity struct {
	brand string
	id    estate.CPUID
	inVM  bool
}

// Identify finds a CPU in the built-in catalogue.
func Identify(c estate.CPU) Processor { return Builtin().Identify(c) }

// Identify finds a CPU by its family, model and stepping, or failing that by its brand string.
func (c *Catalog) Identify(cpu estate.CPU) Processor { return c.lookUp(cpu, false) }

// InVM is Identify for the CPU that a VM is shown. A hypervisor can show an older model than it runs
// on, and older models lack some flaws, so immunity takes either a brand that names the model, or
// that no later generation has the flaw.
func (c *Catalog) InVM(cpu estate.CPU) Processor { return c.lookUp(cpu, true) }

func (c *Catalog) lookUp(cpu estate.CPU, inVM bool) Processor {
	key := identity{brand: cpu.Brand, inVM: inVM}
	if cpu.ID != nil {
		key.id = *cpu.ID
	}
	if p, ok := c.identified.Load(key); ok {
		return p.(Processor)
	}
	p := c.identify(normalize(key.brand), key.id)
	p.Exact = cpu.ID != nil && !inVM
	if inVM {
		p.answers = c.beneath(p, normalize(key.brand), key.id)
	}
	c.identified.Store(key, p)
	return p
}

// virtualModel matches the names of QEMU's CPU models. Their family and model are made up too, and
// the silicon beneath may be any later one.
var virtualModel = regexp.MustCompile(`PROCESSOR \(|^AMD EPYC(-\w+)*(-V\d)? PROCESSOR|QEMU|COMMON .*PROCESSOR|CLASS CORE|^WESTMERE E56XX`)

func (c *Catalog) identify(brand string, id estate.CPUID) Processor {
	unknown := Processor{Vendor: vendorOf(brand), signature: anySignature}
	if virtualModel.MatchString(brand) {
		return unknown
	}
	named, byBrand := c.byBrand(brand)
	exact, byID := c.byID(id)
	switch {
	case byID && byBrand && exact.Generation != named.Generation:
		// One of the two is masked, as under EVC, and nothing here says which.
		exact.answers = common(exact.answers, named.answers)
		return exact
	case byID && (unknown.Vendor == "" || unknown.Vendor == exact.Vendor):
		return exact
	case byBrand:
		return named
	}
	return unknown
}

var trademarks = strings.NewReplacer("(R)", " ", "(TM)", " ", "®", " ", "™", " ")

func normalize(brand string) string {
	return strings.Join(strings.Fields(trademarks.Replace(strings.ToUpper(brand))), " ")
}

var productName = regexp.MustCompile(`\b(XEON|EPYC)(?: CPU| EMBEDDED)?( BRONZE| SILVER| GOLD| PLATINUM| MAX)? ([A-Z]*\d?-? ?\d[\w-]*)( V\d)?`)

// modelNumber picks "E5-2680V4", "SP-6148" (a Xeon Scalable of any metal) or "EPYC-7543" out of a
// normalized brand. It is empty if the brand has none.
func modelNumber(brand string) string {
	m := productName.FindStringSubmatch(brand)
	if m == nil {
		return ""
	}
	number := strings.ReplaceAll(m[3]+m[4], " ", "")
	switch {
	case m[1] == "EPYC":
		return "EPYC-" + number
	case m[2] != "":
		return "SP-" + number
	}
	return number
}

// OtherVendor reports whether one of two CPUs is AMD's and the other is not. No running VM can move between them.
func OtherVendor(a, b estate.CPU) bool {
	return (Identify(a).Vendor == AMD) != (Identify(b).Vendor == AMD)
}

func vendorOf(brand string) Vendor {
	switch {
	case strings.Contains(brand, "INTEL"), strings.Contains(brand, "XEON"):
		return Intel
	case strings.Contains(brand, "AMD"), strings.Contains(brand, "EPYC"):
		return AMD
	}
	return ""
}
