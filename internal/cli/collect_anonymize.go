package cli

import (
	"context"

	"github.com/spf13/cobra"

	"headroom/internal/anonymize"
	"headroom/internal/collect"
	"headroom/internal/estate"
	"headroom/internal/report"
	"headroom/internal/report/collectview"
	"headroom/internal/result"
	"headroom/internal/snapshot"
)

func newCollectAnonymize(a *app) *cobra.Command {
	var file string
	var output outputFlags
	cmd := &cobra.Command{
		Use:   "anonymize SNAPSHOT -o FILE",
		Short: "Copy a snapshot without its names, to attach to a bug report",
		Long: `Copy a snapshot, replacing every name, address, UUID and path with a numbered one such as host-07.
headroom gives the same verdicts for the copy, so someone else can use it to reproduce a problem.

The copy still shows your hardware, builds, guest systems, settings and load, and so which hosts are
exposed. --csv writes a list of the old names beside the new ones. Keep that file to yourself.`,
		Example: `  headroom collect anonymize estate.zip -o anonymous.zip
  headroom collect anonymize estate.zip -o anonymous.zip --csv private-key.csv`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.runAnonymize(cmd.Context(), args[0], file, output)
		},
	}
	cmd.Flags().StringVarP(&file, "output", "o", "", "write the copy to `FILE`")
	output.addJSON(cmd).addCSV(cmd, "the old and new names")
	_ = cmd.MarkFlagRequired("output")
	return cmd
}

func (a *app) runAnonymize(ctx context.Context, from, to string, output outputFlags) error {
	original, err := snapshot.Open(from)
	if err != nil {
		return err
	}
	defer original.Close()
	copied := anonymize.New(original.Estate)
	r, err := collect.Save(to, copied.Estate, func(add collect.Add) (result.Notes, error) {
		renamed := func(s estate.Series) error { return add(copied.Series(s)) }
		return anonymize.Warnings(original.Warnings), collect.Copy(ctx, original.Estate, original, renamed)
	})
	if err != nil {
		return err
	}
	return a.show(output, views{
		result: r,
		text:   func(t *report.Text) { collectview.Anonymized(t, r) },
		csv:    func() report.Table { return collectview.Key(copied.Key()) },
	})
}
