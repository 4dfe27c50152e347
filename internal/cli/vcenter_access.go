package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"golang.org/x/term"

	"headroom/internal/estate"
	"headroom/internal/platform/vsphere"
	"headroom/internal/report"
)

// vcenterAccessHelp ends the help of every command that logs in to vCenter.
const vcenterAccessHelp = `vCenter's address and login come from GOVC_URL, GOVC_USERNAME and GOVC_PASSWORD. Without a password,
headroom asks for it. If you have several vCenters with different accounts, list them under servers
in the file of --config.

headroom checks vCenter's certificate. To trust it, name your certificate authority's PEM file in
GOVC_TLS_CA_CERTS, or a file of thumbprints in GOVC_TLS_KNOWN_HOSTS. GOVC_INSECURE=true skips the
check.`

// vcenterAddresses gives the addresses that were typed, or else those of the configuration file, or
// else "" for GOVC_URL. If the file lists all the sources that a command needs, it gives only those.
// A source can pick among the file's servers, but never adds one.
func (a *app) vcenterAddresses(typed []string, needed ...estate.Source) []string {
	if len(typed) > 0 {
		return typed
	}
	var all, picked []string
	for _, s := range a.config.Servers {
		all = append(all, s.URL)
	}
	for _, source := range needed {
		s, listed := a.config.Server(source.Name)
		if !listed {
			picked = nil
			break
		}
		if !slices.Contains(picked, s.URL) {
			picked = append(picked, s.URL)
		}
	}
	switch {
	case len(picked) > 0:
		return picked
	case len(all) > 0:
		return all
	}
	return []string{""}
}

// connectVCenters logs in to each of vcenterAddresses. Close each client after use.
func (a *app) connectVCenters(ctx context.Context, typed []string, needed ...estate.Source) ([]*vsphere.Client, error) {
	var clients []*vsphere.Client
	for _, address := range a.vcenterAddresses(typed, needed...) {
		client, err := a.connectVCenter(ctx, address)
		if err != nil {
			closeVCenters(clients)
			return nil, err
		}
		clients = append(clients, client)
	}
	return clients, nil
}

func closeVCenters(clients []*vsphere.Client) {
	for _, client := range clients {
		client.Close()
	}
}

// vcenterLogin gives the login for an address, or with "" for GOVC_URL, and names the variable that
// should hold its password. A server with its own account is never sent another account's password.
func (a *app) vcenterLogin(address string) (login vsphere.Config, variable string, err error) {
	if address = cmp.Or(address, os.Getenv("GOVC_URL")); address == "" {
		return login, "", usagef("no vCenter is named: give its address, set GOVC_URL, or list it under servers in the file of --config")
	}
	if login, err = vsphere.NewConfig(address, os.Getenv); err != nil {
		return login, "", usageError{err}
	}
	variable = "GOVC_PASSWORD"
	if own, _ := a.config.Server(login.URL.Host); own.Username != "" || own.PasswordEnv != "" {
		variable = own.PasswordEnv
		login.Username, login.Password = cmp.Or(own.Username, login.Username), os.Getenv(variable)
	}
	if login.Username == "" {
		return login, "", usagef("%s: no user is named: set GOVC_USERNAME", login.URL.Host)
	}
	return login, variable, nil
}

// connectVCenter logs in to an address, or with "" to GOVC_URL. Close the client after use.
func (a *app) connectVCenter(ctx context.Context, address string) (*vsphere.Client, error) {
	login, variable, err := a.vcenterLogin(address)
	switch {
	case err != nil, login.Password != "":
	case isTerminal(a.stdin):
		login.Password, err = a.askPassword(ctx, login.Username+" on "+login.URL.Host)
	case variable == "":
		err = usagef("%s: no password, and no terminal to ask on: give this server a password_env in %s", login.URL.Host, a.config.Path)
	default:
		err = usagef("%s: no password, and no terminal to ask on: set %s", login.URL.Host, variable)
	}
	if err != nil {
		return nil, err
	}
	return vsphere.Connect(ctx, login)
}

// askPassword reads a line from the terminal without showing it.
func (a *app) askPassword(ctx context.Context, whose string) (string, error) {
	terminal := int(a.stdin.(*os.File).Fd())
	echoing, err := term.GetState(terminal)
	if err != nil {
		return "", err
	}
	fmt.Fprintf(a.stderr, "Password for %s: ", report.Clean(whose))
	defer fmt.Fprintln(a.stderr)

	var password []byte
	read := make(chan error, 1)
	go func() {
		var err error
		password, err = term.ReadPassword(terminal)
		read <- err
	}()
	select {
	case <-ctx.Done():
		_ = term.Restore(terminal, echoing) // the read that would have restored it never ends
		return "", ctx.Err()
	case err := <-read:
		return string(password), err
	}
}
