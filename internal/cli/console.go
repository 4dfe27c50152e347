package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"headroom/internal/codes"
	"headroom/internal/platform/vsphere"
	"headroom/internal/report"
	"headroom/internal/result"
)

type consoleOptions struct {
	from   []string
	open   bool
	output outputFlags
}

type consoleResult struct {
	result.Header
	VMs result.List[vsphere.FoundVM] `json:"vms"`
	// Link is nil unless there is exactly one VM, and after --open, which uses its ticket up.
	Link *string `json:"link"`
}

func newConsole(a *app) *cobra.Command {
	var o consoleOptions
	cmd := &cobra.Command{
		Use:     "console VM",
		Short:   "Find a VM in any of your vCenters, and get a link to its console",
		GroupID: groupTroubleshoot,
		Long: `Find a VM in one or several vCenters, and print a link that opens it in VMware Remote Console. Give
the VM's name, in any letter case, or its id. If several VMs have that name, console lists them with
their ids. The link can log in as you once, so treat it like a password.

` + vcenterAccessHelp,
		Example: `  headroom console web-001
  headroom console web-001 --from vc1.example.com --from vc2.example.com --open`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.runConsole(cmd.Context(), args[0], o) },
	}
	cmd.Flags().StringArrayVar(&o.from, "from", nil, "`ADDRESS` of a vCenter, in place of GOVC_URL; repeat for several")
	cmd.Flags().BoolVar(&o.open, "open", false, "open the link instead of printing it")
	o.output.addJSON(cmd)
	return cmd
}

func (a *app) runConsole(ctx context.Context, wanted string, o consoleOptions) error {
	o.from = a.vcenterAddresses(o.from)
	mayAsk := isTerminal(a.stdin) && slices.ContainsFunc(o.from, func(address string) bool {
		login, _, _ := a.vcenterLogin(address) // connecting reports any error
		return login.Password == ""
	})
	search := vsphere.SearchVMs(ctx, wanted, o.from, a.connectVCenter, mayAsk)
	defer search.Close()

	res := &consoleResult{Header: result.NewHeader("console"), VMs: search.VMs}
	for _, err := range search.Failures {
		res.Warnings.Addf(codes.NotSearched, "One vCenter was not searched, and may have a VM of this name too: %v", err)
	}
	views := views{result: res, text: func(t *report.Text) { consoleText(t, res) }}
	switch {
	case len(search.Failures) == len(o.from):
		return errors.Join(search.Failures...)
	case len(res.VMs) == 0:
		return errors.Join(append([]error{fmt.Errorf("no VM is called %q: check the name, or search more "+
			"vCenters with --from", wanted)}, search.Failures...)...)
	case len(res.VMs) > 1:
		return errors.Join(a.show(o.output, views), errors.New("several VMs have that name: give the id of the one that you mean in place "+
			"of the name"))
	}

	link, err := search.Link(ctx, res.VMs[0])
	if err != nil {
		return err
	}
	if !o.open {
		res.Link = &link
	} else if err := consoleOpen(link); err != nil {
		return err
	}
	return a.show(o.output, views)
}

func consoleOpen(link string) error {
	browser.Stdout, browser.Stderr = io.Discard, io.Discard // an opener's complaint would quote the ticket
	if err := browser.OpenURL(link); err != nil {
		return fmt.Errorf("cannot open the link (%w): install VMware Remote Console, or leave out --open", err)
	}
	return nil
}

// consoleText is the bare link where there is one, so that it can be piped.
func consoleText(t *report.Text, res *consoleResult) {
	switch {
	case res.Link != nil:
		t.Line("%s", *res.Link)
	case len(res.VMs) == 1:
		t.Answer("Opened the console of %s on %s.", res.VMs[0].Name, res.VMs[0].Server)
	default:
		t.Answer("%s have that name.", result.Count(len(res.VMs), "VM"))
		for _, vm := range res.VMs {
			power := "off"
			if vm.On {
				power = "on"
			}
			t.Bullet("%s, powered %s, on host %s of %s:", vm.Name, power, cmp.Or(vm.Host, "unknown"), vm.Server)
			t.Code(vm.ID)
		}
	}
}
