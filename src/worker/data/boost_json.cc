// Compiles Boost.JSON from its headers, so that no Boost library has to be linked.
#include <boost/json/src.hpp>
