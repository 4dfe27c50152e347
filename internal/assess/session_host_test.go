package assess_test

import (
	"testing"

	"headroom/internal/assess"
)

func TestWhichNamesSuggestASessionHost(t *testing.T) {
	for name, want := range map[string]bool{
		"PRDRDSH01": true, "myXenApp7": true, "rds-01": true, "lon_VDA3": true, "01ts": true, "Terminal server": true,
		"records": false, "nevda": false, "tests01": false, "terminals": false, "": false,
	} {
		if got := assess.NamesASessionHost(name); got != want {
			t.Errorf("%q gives %v", name, got)
		}
	}
}
