#include "os/MemoryLimits.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <gtest/gtest.h>

namespace {

class Cgroups : public testing::Test {
protected:
  void SetUp() override { ASSERT_TRUE(mkdtemp(Mount.data())); }
  void TearDown() override { std::filesystem::remove_all(Mount); }

  void write(const std::string &Name, const std::string &Text) const {
    std::filesystem::path Path = Mount + Name;
    std::filesystem::create_directories(Path.parent_path());
    std::ofstream(Path) << Text;
  }
  uint64_t limit(const std::string &Membership) const {
    write("/membership", Membership);
    return seedpoint::cgroupLimit((Mount + "/membership").c_str(),
                                  Mount.c_str());
  }

  std::string Mount = testing::TempDir() + "cgroups-XXXXXX";
};

TEST_F(Cgroups, LeastLimitOfAnyAncestorHolds) {
  write("/a/memory.max", "1000\n");
  write("/a/b:c d/memory.max", "2000\n");
  write("/a/b:c d/e/memory.max", "max\n");
  EXPECT_EQ(limit("0::/a/b:c d/e\n"), 1000U);
  EXPECT_EQ(limit("0::/elsewhere\n"), UINT64_MAX);
  EXPECT_EQ(limit(""), UINT64_MAX);
}

TEST_F(Cgroups, LongFileAndLongPathAreReadWhole) {
  std::string Group, Others;
  for (int I = 0; I < 10; ++I)
    Group += "/" + std::string(200, 'g');
  for (int I = 0; I < 12; ++I)
    Others += "3:name=memory-like:" + Group + "\n";
  write("/memory" + Group + "/memory.limit_in_bytes", "4096\n");
  EXPECT_EQ(limit(Others), UINT64_MAX);
  EXPECT_EQ(limit(Others + "1:cpu,memory:" + Group), 4096U);
}

} // namespace
