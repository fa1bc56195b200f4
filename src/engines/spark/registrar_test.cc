#include "engines/spark/registrar.h"

#include <gtest/gtest.h>

namespace foxtail::engines::spark {
namespace {

using protocols::GrpcCode;

GrpcCode Register(const Registrar& registrar, const std::string& message,
                  const std::string& method = "Register") {
  const auto trust =
      registrar.certificate().empty() ? nullptr : tls::Trust::FromPem(registrar.certificate());
  const auto call = protocols::GrpcChannel(registrar.endpoint(), "", trust, Registrar::kServerName)
                        .Start("/foxtail.Gateway/" + method);
  call->Write(message, true);
  while (call->Read()) {
  }
  return call->Finish().code;
}

std::string MessageWith(const std::string& token) { return R"({"token": ")" + token + "\"}"; }

TEST(Registrar, ATokenWorksOnceAndOnlyWhileItsLaunchWaits) {
  Registrar registrar("127.0.0.1", /*encrypted=*/false);
  Registrar::Ticket ticket(registrar, std::nullopt);
  const std::string late = Registrar::Ticket(registrar, std::nullopt).token();
  EXPECT_EQ(Register(registrar, MessageWith(late)), GrpcCode::kPermissionDenied);
  EXPECT_NE(Register(registrar, "{"), GrpcCode::kOk);
  EXPECT_EQ(ticket.Await({}), std::nullopt);

  const std::string message = MessageWith(ticket.token());
  EXPECT_EQ(Register(registrar, message), GrpcCode::kOk);
  EXPECT_EQ(ticket.Await({}), message);
  EXPECT_EQ(Register(registrar, message), GrpcCode::kPermissionDenied);
}

TEST(Registrar, UnderTlsOnlyAnEngineThatHasTakenAKeyRegisters) {
  Registrar registrar("127.0.0.1", /*encrypted=*/true);
  Registrar::Ticket keyless(registrar, std::nullopt);
  EXPECT_EQ(Register(registrar, MessageWith(keyless.token())), GrpcCode::kPermissionDenied);
  EXPECT_EQ(Register(registrar, MessageWith("guess"), "Identity"), GrpcCode::kPermissionDenied);

  Registrar::Ticket ticket(registrar, std::nullopt);
  EXPECT_EQ(Register(registrar, MessageWith(ticket.token()), "Identity"), GrpcCode::kOk);
  EXPECT_EQ(Register(registrar, MessageWith(ticket.token())), GrpcCode::kOk);
  const std::string registration = ticket.Await({}).value_or("");
  EXPECT_NE(registration.find("BEGIN CERTIFICATE"), std::string::npos);
  EXPECT_EQ(registration.find("PRIVATE KEY"), std::string::npos);
}

}  // namespace
}  // namespace foxtail::engines::spark
