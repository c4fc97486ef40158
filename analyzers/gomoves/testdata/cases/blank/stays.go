package blank

import _ "example.com/m/old"
