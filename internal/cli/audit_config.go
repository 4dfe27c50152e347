package cli

import (
	"fmt"
	"time"

	"headroom/internal/audit"
	"headroom/internal/cpu"
	"headroom/internal/estate"
	"headroom/internal/textfile"
)

// flaws reads the catalogue, and finds the flaws of it that --cve names.
func (o auditOptions) flaws() (catalog *cpu.Catalog, only []cpu.Flaw, err error) {
	catalog = cpu.Builtin()
	if o.catalog != "" {
		if catalog, err = cpu.LoadCatalog(o.catalog); err != nil {
			return nil, nil, err
		}
	}
	for _, word := range o.cves {
		found := catalog.Find(word)
		if found == nil {
			return nil, nil, fmt.Errorf("the catalogue of flaws, dated %s, does not list %q, so headroom cannot say whether you are "+
				"exposed to it. If it is a flaw of a CPU, add it to a copy of the catalogue (--print-catalog) and give that with --catalog",
				catalog.About().Date, word)
		}
		only = append(only, found...)
	}
	return catalog, only, nil
}

// configureAudit adds the configuration file's trust and waivers. An audit of machines alone has no
// clusters, so it passes over what the file says of those.
func (a *app) configureAudit(o *audit.Options, in auditInputs) error {
	hasEstate := len(in.estatePaths) > 0
	if hasEstate {
		clusters, err := a.configuredClusters(in.estate)
		if err != nil {
			return err
		}
		o.Trust = map[string]audit.Trust{}
		for _, c := range clusters {
			o.Trust[c.ID] = audit.Trust(c.Trust)
		}
	}
	for _, given := range a.config.Waivers {
		flaws := o.Catalog.Find(given.Flaw.Value)
		if len(flaws) != 1 {
			return usageError{a.config.Errorf(given.Flaw.Line, "%q is not the name of exactly one flaw in the catalogue: give an id such "+
				"as l1tf, a name or a CVE number", given.Flaw.Value)}
		}
		w := audit.Waiver{Flaw: flaws[0], Owner: given.Owner, Reason: given.Reason, Expires: given.Expires.Format(time.DateOnly)}
		switch {
		case given.Cluster.Given() && !hasEstate:
			continue
		case given.Cluster.Given():
			id, err := a.config.ClusterID(in.estate, given.Cluster)
			if err != nil {
				return usageError{err}
			}
			w.Cluster = &estate.Ref{ID: id, Name: given.Cluster.Value}
		case given.System.Given():
			system, err := audit.FindSystem(in.estate, in.reports, given.System.Value)
			if err != nil {
				return usageError{a.config.Errorf(given.System.Line, "%w", err)}
			}
			w.System = &system
		}
		o.Waivers = append(o.Waivers, w)
	}
	return nil
}

// compareAudit compares an audit with the baseline in a file, if one is named.
func compareAudit(r *audit.Result, path string) error {
	if path == "" {
		return nil
	}
	f, err := textfile.Open(path, "")
	if err != nil {
		return err
	}
	defer f.Close()
	baseline, err := audit.ReadBaseline(f)
	if err == nil {
		err = r.Compare(baseline)
	}
	if err != nil {
		return fmt.Errorf("%s cannot be the baseline: %w", path, err)
	}
	return nil
}
