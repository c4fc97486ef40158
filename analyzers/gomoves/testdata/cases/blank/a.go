package blank

import _ "example.com/m/deleted" // want `deleted moved to example.com/m/store`
