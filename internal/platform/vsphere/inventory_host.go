package vsphere

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vmware/govmomi/fault"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"headroom/internal/codes"
	"headroom/internal/estate"
	"headroom/internal/platform/vsphere/rules"
	"headroom/internal/result"
)

var mitigationOptions = []string{
	rules.OptionMitigation, rules.OptionIntraVM, rules.OptionForce,
	rules.OptionHyperthreading, rules.OptionSuppressWarning,
}

// speculationFeatures are the feature keys that tell of microcode for side channels, in order.
var speculationFeatures = []string{"fcmd", "ibpb", "ibrs", "mdclear", "ssbd", "stibp"}

func (v *inventory) readHosts(ctx context.Context, refs []moRef) error {
	// The summary outlives a disconnection; config does not.
	spec := properties("HostSystem", "name", "summary.hardware", "summary.config.product", "summary.quickStats",
		"runtime.connectionState", "runtime.inMaintenanceMode", "runtime.bootTime", "hardware.cpuFeature",
		"config.hyperThread", "config.option", "config.featureCapability", "config.maskedFeatureCapability", "config.pciPassthruInfo",
		"network", "datastore")
	if v.speaks(6, 5) {
		spec.PathSet = append(spec.PathSet, "config.deploymentInfo")
	}
	if v.speaks(8, 0, 3) {
		spec.PathSet = append(spec.PathSet, "config.cpuScheduler")
	}
	policies := map[string]string{}
	// A host has over a thousand options, so batches are small.
	err := readEach(ctx, v.Client, refs, 20, spec, func(h *mo.HostSystem) {
		v.estate.Hosts = append(v.estate.Hosts, v.host(h))
		v.advance(hostWeight)
		if h.Config != nil && h.Config.CpuScheduler != nil {
			policies[v.ID(h.Self)] = h.Config.CpuScheduler.Policy
		}
	})
	if err != nil {
		return err
	}
	sortByName(v.estate.Hosts, (*estate.Host).Ref)

	var away []string
	for _, h := range v.estate.Hosts {
		if h.Disconnected {
			away = append(away, h.Name)
		}
	}
	if len(away) > 0 {
		v.warnings.Addf(codes.HostDisconnected, "The settings and the last hour of history are missing for %s that %s cannot reach: %s. "+
			"Reconnect and collect again.", result.Count(len(away), "host"), v.Source.Name, result.Some(away))
	}
	return v.findSchedulers(ctx, policies)
}

func (v *inventory) host(from *mo.HostSystem) estate.Host {
	h := estate.Host{
		ID: v.ID(from.Self), Name: unescapeName(from.Name), SourceID: v.Source.ID, Platform: estate.VSphere,
		ClusterID:    v.clusterOf[from.Self],
		Disconnected: from.Runtime.ConnectionState != types.HostSystemConnectionStateConnected,
		Maintenance:  from.Runtime.InMaintenanceMode,
	}
	h.Networks, h.Datastores = v.reach.ofHost(from)
	if from.Runtime.BootTime != nil {
		h.BootTime = from.Runtime.BootTime.UTC()
	}
	if product := from.Summary.Config.Product; product != nil {
		h.Version = product.Version
		h.Build, _ = strconv.Atoi(product.Build)
	}
	if hw := from.Summary.Hardware; hw != nil {
		h.CPU.Brand, h.MHz, h.MemoryMiB = hw.CpuModel, float64(hw.CpuMhz), hw.MemorySize>>20
		h.Sockets, h.Cores, h.Threads = int(hw.NumCpuPkgs), int(hw.NumCpuCores), int(hw.NumCpuThreads)
	}
	if from.Hardware != nil {
		h.CPU.ID = cpuID(from.Hardware.CpuFeature)
	}
	if h.Disconnected {
		return h
	}
	// A live host always uses some memory, so none means that there is no reading.
	if stats := from.Summary.QuickStats; stats.OverallMemoryUsage > 0 {
		h.MemoryUsedMiB = new(int64(stats.OverallMemoryUsage))
	}
	if mhz := from.Summary.QuickStats.OverallCpuUsage; (mhz > 0 || h.MemoryUsedMiB != nil) && h.Cores > 0 && h.MHz > 0 {
		h.Usage = new(min(1, float64(mhz)/(float64(h.Cores)*h.MHz)))
	}
	if from.Config != nil {
		setHostConfig(&h, from.Config)
	}
	return h
}

func setHostConfig(h *estate.Host, config *types.HostConfigInfo) {
	if smt := config.HyperThread; smt != nil {
		h.SMTAvailable, h.SMTActive = new(smt.Available), new(smt.Active)
	}
	if len(config.Option) > 0 {
		h.Options = map[string]string{}
	}
	for _, option := range config.Option {
		if o := option.GetOptionValue(); slices.Contains(mitigationOptions, o.Key) {
			h.Options[o.Key] = strings.ToLower(fmt.Sprint(o.Value))
		}
	}
	h.Safeguards = safeguards(config)
	h.HardwareFeatures = hostFeatures(config.FeatureCapability)
	if h.Features = hostFeatures(config.MaskedFeatureCapability); h.Features == nil {
		h.Features = slices.Clone(h.HardwareFeatures)
	}
	h.Stateless = config.DeploymentInfo != nil && isSet(config.DeploymentInfo.BootedFromStatelessCache)
}

func hostFeatures(capabilities []types.HostFeatureCapability) []string {
	values := map[string]string{}
	for _, c := range capabilities {
		values[strings.ToLower(c.Key)] = c.Value
	}
	return features(values)
}

// features lists the speculation features among feature keys in lower case. A host gives their
// values as "1", and a VM as "Bool:Min:1". With no keys at all, the answer is unknown: nil.
func features(values map[string]string) []string {
	if len(values) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(speculationFeatures), func(feature string) bool {
		return !strings.HasSuffix(values["cpuid."+feature], "1")
	})
}

// cpuID decodes CPUID leaf 1, which vSphere spells in bits: "0000:0000:0000:0101:0000:0110:0101:0100".
func cpuID(leaves []types.HostCpuIdInfo) *estate.CPUID {
	for _, leaf := range leaves {
		eax, err := strconv.ParseUint(strings.ReplaceAll(leaf.Eax, ":", ""), 2, 32)
		if leaf.Level != 1 || err != nil || eax == 0 {
			continue
		}
		id := estate.CPUID{Family: int(eax >> 8 & 0xf), Model: int(eax >> 4 & 0xf), Stepping: int(eax & 0xf)}
		if id.Family == 6 || id.Family == 0xf {
			id.Model |= int(eax >> 12 & 0xf0)
		}
		if id.Family == 0xf {
			id.Family += int(eax >> 20 & 0xff)
		}
		return &id
	}
	return nil
}

// readHostProfiles names the profile attached to each host, or failing that to its cluster.
func (v *inventory) readHostProfiles(ctx context.Context) error {
	manager := v.Vim.ServiceContent.HostProfileManager
	if manager == nil {
		return nil
	}
	profiles, err := v.retrieve(ctx, types.PropertyFilterSpec{
		ObjectSet: from([]moRef{*manager}, follow("profiles", "HostProfileManager", "profile")),
		// The list is asked for too, so that an account without Profile.View gets a fault, not silence.
		PropSet: []types.PropertySpec{properties("HostProfileManager", "profile"), properties("HostProfile", "name", "entity")},
	})
	if fault.Is(err, &types.NoPermission{}) {
		v.warnings.Addf(codes.ProfilesUnreadable, "The account may not see Host Profiles on %s, so a plan cannot warn "+
			"that one would undo a change. Grant it the privilege Host profile > View.", v.Source.Name)
		return nil
	}
	attached := map[string]string{}
	for _, profile := range profiles {
		for _, entity := range refsOf(profile, "entity") {
			attached[v.ID(entity)] = nameOf(profile)
		}
	}
	for i := range v.estate.Hosts {
		h := &v.estate.Hosts[i]
		if h.HostProfile = attached[h.ID]; h.HostProfile == "" {
			h.HostProfile = attached[h.ClusterID]
		}
	}
	return err
}
