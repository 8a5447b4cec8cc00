// Package devserver runs Temporal's development server on loopback, for the tests
// and the benchmark.
package devserver

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
)

// A Server is the program temporal, which must be on PATH.
type Server struct {
	// Database is the file in which it outlasts a restart, or "" for none.
	Database string
	// Address is set by the first Start.
	Address string

	port    int
	process *exec.Cmd
	output  strings.Builder
}

// Start starts the server, and returns once it answers.
func (s *Server) Start() error {
	if s.port == 0 {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		if s.Address, s.port = free.Addr().String(), free.Addr().(*net.TCPAddr).Port; free.Close() != nil {
			return errors.New("cannot free a port")
		}
	}
	args := []string{
		"server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", strconv.Itoa(s.port),
		"--dynamic-config-value", "frontend.enableServerVersionCheck=false",
	}
	if s.Database != "" {
		args = append(args, "--db-filename", s.Database)
	}
	s.process = exec.Command("temporal", args...)
	s.process.Env = s.Environment("TEMPORAL_VERSION_CHECK_DISABLED=1")
	s.process.Stdout, s.process.Stderr = &s.output, &s.output
	if err := s.process.Start(); err != nil {
		return err
	}
	if err := s.await(); err != nil {
		s.Kill()
		return fmt.Errorf("temporal did not start: %w\n%s", err, &s.output)
	}
	return nil
}

func (s *Server) await() (err error) {
	for end := time.Now().Add(time.Minute); time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
		var c client.Client
		if c, err = s.Dial(); err == nil {
			_, err = c.DescribeTaskQueue(context.Background(), "any", 1)
			if c.Close(); err == nil {
				break
			}
		}
	}
	return err
}

// Kill ends the server at once.
func (s *Server) Kill() { _, _ = s.process.Process.Kill(), s.process.Wait() }

// Dial returns a client that logs nothing.
func (s *Server) Dial() (client.Client, error) {
	return client.Dial(client.Options{HostPort: s.Address, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))})
}

// Environment returns that of a process which is to use this server and no other.
func (s *Server) Environment(more ...string) (environment []string) {
	for _, setting := range os.Environ() {
		if !strings.HasPrefix(setting, "TEMPORAL_") {
			environment = append(environment, setting)
		}
	}
	return append(append(environment, "TEMPORAL_ADDRESS="+s.Address, "TEMPORAL_CONFIG_FILE="+os.DevNull), more...)
}
