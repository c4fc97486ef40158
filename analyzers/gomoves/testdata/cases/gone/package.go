package gone

import "example.com/m/deleted" // want `deleted moved to example.com/m/store`

var B = deleted.Open()
