// The annotations by which the clang plugin tells the passes about unions. A
// type is given as the address of a variable that has it.
#ifndef SEEDPOINT_SUPPORT_UNIONNOTES_H
#define SEEDPOINT_SUPPORT_UNIONNOTES_H

namespace seedpoint {

/// A union's type, and then the type of each member.
inline constexpr char UnionNote[] = "seedpoint-union";
/// The operands of one entry of `!seedpoint.cases`, which docs/abi.md lists.
inline constexpr char CaseNote[] = "seedpoint-case";
/// On a global: its type.
inline constexpr char GlobalNote[] = "seedpoint-type";
/// A place in the source that counts on another file to register its memory.
inline constexpr char RootsNote[] = "seedpoint-expects-roots";
/// What SP_LIVE_MEMBER expands to. Only the clang plugin reads its arguments.
inline constexpr char LiveMemberNote[] = "seedpoint-live-member";

/// The collector compares this many of a tag's low bits.
inline constexpr unsigned MostTagBits = 32;

} // namespace seedpoint

#endif
