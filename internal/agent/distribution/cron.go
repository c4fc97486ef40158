package distribution

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
)

const (
	jobsFile = "cron/jobs.json"
	jobsLock = "cron/.jobs.lock" // Hermes's scheduler holds it while it rewrites jobsFile

	// authoredFields define a job. The others are the state of one installation.
	authoredFields = `name prompt skills skill model provider base_url script no_agent monitor_script
		monitor_url context_from schedule schedule_display deliver origin enabled_toolsets workdir
		attach_to_session reasoning_effort failure_deliver`
)

type object = map[string]any

// readJobs returns a job store and its jobs. A missing file is an empty store.
func readJobs(file string) (store object, jobs []any, err error) {
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return object{}, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, nil, err // the JSON decoder would replace the bytes, and a merge would store that
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber() // chat ids do not fit a float
	var top any
	if err := decoder.Decode(&top); err != nil {
		return nil, nil, fmt.Errorf("not valid JSON: %w", err)
	} else if !json.Valid([]byte(text)) {
		return nil, nil, errors.New("not valid JSON: text follows its end")
	}
	store, ok := top.(object)
	if !ok {
		store = object{"jobs": top} // Hermes reads a bare list too
	}
	if jobs, ok = store["jobs"].([]any); !ok && len(store) > 0 {
		return nil, nil, errors.New(`expected {"jobs": [...]}`)
	}
	return store, jobs, nil
}

// readShippedJobs returns the jobs that have an id, and how many have none.
func readShippedJobs(file string) (jobs []object, dropped int, err error) {
	_, all, err := readJobs(file)
	if err != nil {
		return nil, 0, err
	}
	seen := map[string]bool{}
	for _, entry := range all {
		id := jobID(entry)
		if id == "" {
			dropped++
			continue
		} else if seen[id] {
			return nil, 0, fmt.Errorf("two jobs have the id %q", id)
		}
		seen[id] = true
		job, _ := entry.(object)
		if text, ok := job["schedule"].(string); ok {
			text = strings.TrimSpace(text)
			job["schedule"], job["schedule_display"] = parseSchedule(text), text
		}
		if !schedulable(job["schedule"]) {
			return nil, 0, fmt.Errorf("job %q cannot be scheduled; give it a cron expression, an interval such as \"every 30m\", or a time", id)
		}
		jobs = append(jobs, job)
	}
	return jobs, dropped, nil
}

func jobID(entry any) string {
	job, _ := entry.(object)
	if number, ok := job["id"].(json.Number); ok {
		return number.String()
	}
	id, _ := job["id"].(string)
	return id
}

// mergeJobs returns the store in file with the shipped jobs merged in by id.
func mergeJobs(file string, shipped []object, now string) ([]byte, error) {
	store, jobs, err := readJobs(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; mend it or move it away", file, err)
	}
	for _, authored := range shipped {
		i := slices.IndexFunc(jobs, func(local any) bool { return jobID(local) == jobID(authored) })
		if i < 0 {
			i, jobs = len(jobs), append(jobs, object{
				"id": authored["id"], "enabled": false, "state": "paused", "created_at": now, "paused_at": now,
				"paused_reason": "Installed from a profile distribution; review it, then resume it.",
			})
		}
		job, _ := jobs[i].(object)
		if !reflect.DeepEqual(job["schedule"], authored["schedule"]) {
			job["next_run_at"] = nil // the scheduler works out a missing one
			delete(job, "pending_slot")
		}
		for field := range strings.FieldsSeq(authoredFields) {
			delete(job, field)
			if value, ok := authored[field]; ok {
				job[field] = value
			}
		}
		repeat, ok := job["repeat"].(object)
		if !ok {
			repeat = object{"completed": 0}
		}
		wanted, _ := authored["repeat"].(object)
		repeat["times"], job["repeat"] = wanted["times"], repeat
	}
	store["jobs"], store["updated_at"] = jobs, now
	data, err := json.MarshalIndent(store, "", "  ")
	return append(data, '\n'), err
}

// parseSchedule returns the stored form of a schedule written as text. It need not be valid.
func parseSchedule(text string) object {
	if span, ok := strings.CutPrefix(strings.ToLower(text), "every "); ok {
		span = strings.TrimSpace(span)
		unit := strings.TrimLeft(span, digits)
		count, _ := strconv.ParseInt(strings.TrimSuffix(span, unit), 10, 32)
		switch unit = strings.TrimSpace(unit); {
		case listed("h hr hrs hour hours", unit):
			count *= 60
		case listed("d day days", unit):
			count *= 24 * 60
		case !listed("m min mins minute minutes", unit):
			count = 0
		}
		return object{"kind": "interval", "minutes": json.Number(strconv.FormatInt(count, 10)), "display": text}
	}
	if isTime(text) {
		return object{"kind": "once", "run_at": text, "display": text}
	}
	return object{"kind": "cron", "expr": text, "display": text}
}

func schedulable(value any) bool {
	schedule, _ := value.(object)
	switch schedule["kind"] {
	case "interval":
		number, _ := schedule["minutes"].(json.Number)
		minutes, err := number.Float64()
		return err == nil && minutes > 0
	case "once":
		text, _ := schedule["run_at"].(string)
		return isTime(text)
	case "cron":
		text, _ := schedule["expr"].(string)
		return isCron(text)
	}
	return false
}

func isTime(text string) bool {
	layouts := []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04", time.DateOnly}
	return slices.ContainsFunc(layouts, func(layout string) bool {
		_, err := time.Parse(layout, strings.Replace(text, " ", "T", 1))
		return err == nil
	})
}

// isCron checks the fields and ranges of an expression in the dialect of croniter, which Hermes
// uses. Go's cron parsers refuse parts of it, such as 7 for Sunday, L and #.
func isCron(expr string) bool {
	fields := strings.Fields(strings.ToLower(expr))
	if len(fields) == 1 {
		return listed("@hourly @daily @midnight @weekly @monthly @yearly @annually", fields[0])
	}
	limits := []struct {
		low, high int
		names     string
	}{
		{0, 59, ""}, {0, 23, ""}, {1, 31, "? l"},
		{1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"},
		{0, 7, "? sun mon tue wed thu fri sat l0 l1 l2 l3 l4 l5 l6 l7"}, {0, 59, ""},
	}
	if len(fields) < 5 || len(fields) > len(limits) {
		return false
	}
	for i, field := range fields {
		for item := range strings.SplitSeq(strings.ReplaceAll(field, "#", "/"), ",") {
			span, step, stepped := strings.Cut(item, "/")
			if n, _ := strconv.Atoi(step); stepped && n <= 0 {
				return false
			}
			for _, end := range strings.SplitN(span, "-", 2) {
				n, err := strconv.Atoi(end)
				if span != "*" && !listed(limits[i].names, end) && (err != nil || n < limits[i].low || n > limits[i].high) {
					return false
				}
			}
		}
	}
	return true
}
