package old

type (
	Conn              struct{}
	Lock              struct{}
	Set[T comparable] map[T]bool
)

func Open() int            { return 0 }
func List() int            { return 0 }
func Legacy() int          { return 0 }
func Stays() int           { return 0 }
func Int32(v int32) *int32 { return &v }
