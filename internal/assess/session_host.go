package assess

import "strings"

// NamesASessionHost reports whether a VM's name suggests that several users log on to it. It is the
// only thing that an assessment reads from a name, so an anonymized name must keep it.
func NamesASessionHost(name string) bool {
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' }) {
		if word == "rds" || word == "vda" || word == "ts" || word == "terminal" ||
			strings.Contains(word, "rdsh") || strings.Contains(word, "xenapp") {
			return true
		}
	}
	return false
}
