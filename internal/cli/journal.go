package cli

import (
	"github.com/spf13/cobra"

	"headroom/internal/platform"
	"headroom/internal/report"
	"headroom/internal/report/applyview"
	"headroom/internal/rollout"
)

func newJournal(a *app) *cobra.Command {
	var output outputFlags
	cmd := &cobra.Command{
		Use:     "journal FILE...",
		Short:   "List what apply and drain did, and how far each rollout has come",
		GroupID: groupChange,
		Long: `List what apply and drain did: who ran each step, on which host, when, and with what result. For
each rollout it also says how far it has come. You can read a journal while its run is going on, and
several journals are merged by time.

FILE is a journal. If you name a plan, the journal beside it is read.`,
		Example: `  headroom journal plan.json
  headroom journal plan.json.journal --csv actions.csv`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error {
			res, err := rollout.ReadJournals(paths)
			if err != nil {
				return err
			}
			return a.show(output, views{
				result: res,
				text:   func(t *report.Text) { applyview.JournalText(t, res, platform.Rules) },
				csv:    func() report.Table { return applyview.JournalCSV(res) },
			})
		},
	}
	output.addJSON(cmd).addCSV(cmd, "the entries")
	return cmd
}
