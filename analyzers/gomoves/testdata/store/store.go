package store

type (
	Conn              struct{}
	Mutex             struct{}
	Set[T comparable] map[T]bool
)

func Open() int        { return 0 }
func List() int        { return 0 }
func To[T any](v T) *T { return &v }
