/* Part of <seedpoint/gc.h>. A file that includes it and is built without the
 * plugin is hand-managed: no collection may run while a thread is in its code.
 * So a constructor tells the runtime where that code lies. The plugin takes all
 * of this out of the files that it compiles. */
#ifndef SEEDPOINT_NATIVE_FILE_H
#define SEEDPOINT_NATIVE_FILE_H

#include <seedpoint/abi.h>

/* Weak, so that a program that only names our types needs no runtime. */
#pragma weak sp_native_add
#pragma weak sp_native_remove

/* The runtime must hear of each stack that is suspended. */
#pragma redefine_extname swapcontext sp_swapcontext
#pragma redefine_extname setcontext sp_setcontext

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarators. */
#define SP_LABEL_(name, symbol)                                                \
  extern const char name[] __asm__(symbol)                                     \
      __attribute__((__visibility__("hidden")))

/* A linker keeps the sections of one file together and in order, and these
 * labels come before the file's first function. Under -flto the constructor may
 * be assembled apart from this line, so it repeats them. */
#define SP_DEFINE_LABELS_()                                                    \
  __asm__(".ifndef .Lsp_text\n"                                                \
          ".pushsection .text.unlikely, \"ax\"\n.Lsp_cold:\n.popsection\n"     \
          ".pushsection .text.hot, \"ax\"\n.Lsp_hot:\n.popsection\n"           \
          ".pushsection .text\n.Lsp_text:\n"                                   \
          ".subsection 8191\n.Lsp_text_end:\n.popsection\n.endif");
SP_DEFINE_LABELS_()
SP_LABEL_(sp_native_file_text_, ".Lsp_text");

#if defined(__clang__) || defined(__OPTIMIZE__)
/* clang emits variables after the last function, as gcc does if it optimises.
 */
#define SP_END_OF_(name, kind)                                                 \
  static const char name[1] __attribute__((__section__(kind ".sp_end"))) = {1}
SP_LABEL_(sp_native_file_cold_, ".Lsp_cold");
SP_LABEL_(sp_native_file_hot_, ".Lsp_hot");
SP_END_OF_(sp_native_file_text_end_, ".text");
SP_END_OF_(sp_native_file_cold_end_, ".text.unlikely");
SP_END_OF_(sp_native_file_hot_end_, ".text.hot");
#define SP_NATIVE_RANGES_                                                      \
  sp_native_file_text_, sp_native_file_text_end_, sp_native_file_cold_,        \
      sp_native_file_cold_end_, sp_native_file_hot_, sp_native_file_hot_end_
#else
SP_LABEL_(sp_native_file_text_end_, ".Lsp_text_end");
#define SP_NATIVE_RANGES_ sp_native_file_text_, sp_native_file_text_end_
#endif

/* NOLINTEND(bugprone-macro-parentheses) */

__attribute__((__constructor__(101))) static void sp_native_file_add_(void) {
  const char *ranges[] = {SP_NATIVE_RANGES_};
  SP_DEFINE_LABELS_()
  if (sp_native_add)
    sp_native_add(ranges, sizeof ranges / sizeof *ranges);
}

__attribute__((__destructor__(101))) static void sp_native_file_remove_(void) {
  SP_DEFINE_LABELS_()
  if (sp_native_remove)
    sp_native_remove(sp_native_file_text_);
}

#ifdef __cplusplus
}
#endif

#endif
