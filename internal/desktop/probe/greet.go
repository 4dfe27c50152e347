// Package probe finds out which desktop servers really answer.
package probe

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"headroom/internal/codes"
)

// Protocol is what a port is expected to speak.
type Protocol string

// The protocols. Auto takes RDP or ICA.
const (
	Auto Protocol = "auto"
	RDP  Protocol = "rdp"
	ICA  Protocol = "ica"
	SMB  Protocol = "smb"
)

// Ports are the protocols' usual ports.
var Ports = map[Protocol]int{RDP: 3389, ICA: 1494, SMB: 445}

// Status is how a port answered.
type Status string

// The statuses.
const (
	Answering Status = "answering"
	// Silent took the connection, as a kernel does for a hung service, and sent no greeting.
	Silent      Status = codes.Silent
	Refused     Status = codes.Refused
	TimedOut    Status = codes.TimedOut
	Unreachable Status = codes.Unreachable
	// Unexpected answered in another protocol.
	Unexpected Status = codes.Unexpected
	// Unknown could not be tried, which says nothing of the server.
	Unknown Status = codes.Unknown
)

// Failed reports whether the server was tried and did not answer as it should.
func (s Status) Failed() bool {
	return slices.Contains([]Status{Silent, Refused, TimedOut, Unreachable, Unexpected}, s)
}

// Check is one attempt on one port.
type Check struct {
	Protocol Protocol `json:"protocol"`
	Port     int      `json:"port"`
	Status   Status   `json:"status"`
	// ConnectMS is the time to look up the name and connect, and LatencyMS from then to the greeting.
	ConnectMS *float64 `json:"connect_ms"`
	LatencyMS *float64 `json:"latency_ms"`
	Detail    string   `json:"detail"`
}

const (
	// rdpRequest is an X.224 Connection Request that offers TLS and CredSSP: [MS-RDPBCGR] 2.2.1.1.
	rdpRequest = "\x03\x00\x00\x13\x0e\xe0\x00\x00\x00\x00\x00\x01\x00\x08\x00\x03\x00\x00\x00"
	// icaGreeting is sent unprompted.
	icaGreeting = "\x7f\x7fICA\x00"
	// greetingSize is enough of an answer to tell its protocol.
	greetingSize = 6
)

// smbRequest is an SMB2 NEGOTIATE for dialects 2.0.2, 2.1, 3.0 and 3.0.2: [MS-SMB2] 2.2.3.
var smbRequest = "\x00\x00\x00\x6c" + "\xfeSMB\x40" + strings.Repeat("\x00", 59) +
	"\x24\x00\x04\x00\x01\x00\x00\x00\x00\x00\x00\x00" + "headroom's probe" + strings.Repeat("\x00", 8) +
	"\x02\x02\x10\x02\x00\x03\x02\x03"

var requests = map[Protocol]string{Auto: rdpRequest, RDP: rdpRequest, SMB: smbRequest}

// spoken names the protocol of a greeting, or nothing.
func spoken(greeting []byte) Protocol {
	const connectionConfirm = 0xd0
	switch {
	case len(greeting) < greetingSize:
	case bytes.HasPrefix(greeting, []byte(icaGreeting)):
		return ICA
	case greeting[0] == 3 && greeting[1] == 0 && greeting[5]&0xf0 == connectionConfirm:
		return RDP
	case greeting[0] == 0 && greeting[4] == 0xfe && greeting[5] == 'S':
		return SMB
	}
	return ""
}

// Greet connects to the target and waits for the protocol's first message, all within timeout.
// It sends no credentials and starts no session.
func Greet(ctx context.Context, t Target, protocol Protocol, timeout time.Duration) Check {
	if t.Port == 0 {
		t.Port = Ports[protocol]
	}
	c := Check{Protocol: protocol, Port: t.Port}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	began := time.Now()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", t.String())
	if err != nil {
		c.Status, c.Detail = dialFailure(err, t.Port, timeout)
		return c
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })()
	c.ConnectMS, began = msSince(began), time.Now()

	_, _ = io.WriteString(conn, requests[protocol]) // the read reports a broken connection
	greeting := make([]byte, greetingSize)
	n, err := io.ReadFull(conn, greeting)
	switch heard := spoken(greeting[:n]); {
	case heard == protocol, protocol == Auto && (heard == RDP || heard == ICA):
		c.Protocol, c.Status, c.LatencyMS = heard, Answering, msSince(began)
		c.Detail = fmt.Sprintf("port %d answers in %s", t.Port, strings.ToUpper(string(heard)))
	case n > 0:
		c.Status, c.Detail = Unexpected, fmt.Sprintf("port %d answers in another protocol: %q", t.Port, greeting[:n])
	case errors.Is(err, os.ErrDeadlineExceeded):
		c.Status, c.Detail = Silent, fmt.Sprintf("port %d is open, but said nothing in %v", t.Port, timeout)
	default:
		c.Status, c.Detail = Silent, fmt.Sprintf("port %d is open, but closed the connection without answering", t.Port)
	}
	return c
}

// Windows reports its own error numbers, which syscall's names do not match.
const (
	wsaNetUnreachable  syscall.Errno = 10051
	wsaTimedOut        syscall.Errno = 10060
	wsaRefused         syscall.Errno = 10061
	wsaHostUnreachable syscall.Errno = 10065
)

func dialFailure(err error, port int, timeout time.Duration) (Status, string) {
	var errno syscall.Errno
	errors.As(err, &errno)
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return Unknown, "cannot look up the name: " + dns.Err
	}
	switch errno {
	case syscall.ECONNREFUSED, wsaRefused:
		return Refused, fmt.Sprintf("nothing listens on port %d", port)
	case syscall.EHOSTUNREACH, syscall.EHOSTDOWN, syscall.ENETUNREACH, wsaHostUnreachable, wsaNetUnreachable:
		return Unreachable, "no route to the server"
	}
	if errno == wsaTimedOut || os.IsTimeout(err) {
		return TimedOut, fmt.Sprintf("no connection to port %d in %v", port, timeout)
	}
	return Unknown, err.Error()
}

func msSince(t time.Time) *float64 { return new(float64(time.Since(t).Microseconds()) / 1000) }
