#include "runtime/core/openssl.h"

#include "model/error.h"

#include <openssl/err.h>
#include <system_error>

namespace quatrain {

std::string takeOpensslError() {
  unsigned long code = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code))
    return std::generic_category().message(ERR_GET_REASON(code));
  const char *reason = ERR_reason_error_string(code);
  return reason ? reason : "no reason given";
}

void throwOpensslError() { throw Unavailable("OpenSSL failed: " + takeOpensslError()); }

} // namespace quatrain
