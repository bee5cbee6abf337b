// A QEMU 7.2 plugin. Whenever the guest calls getppid, it prints the instructions run so far.
// Debian ships no header for the plugin interface, so the few calls are declared here.

#include <inttypes.h>
#include <stdio.h>

enum { INLINE_ADD = 0, AARCH64_GETPPID = 173 };

size_t qemu_plugin_tb_n_insns(const void *block);
void qemu_plugin_register_vcpu_tb_exec_inline(void *block, int op, void *sum, uint64_t addend);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void *callback);
void qemu_plugin_register_vcpu_syscall_cb(uint64_t id, void *callback);

int qemu_plugin_version = 1;
static uint64_t instructions;

static void on_translation(uint64_t id, void *block) {
  qemu_plugin_register_vcpu_tb_exec_inline(block, INLINE_ADD, &instructions,
                                           qemu_plugin_tb_n_insns(block));
}

static void on_syscall(uint64_t id, unsigned cpu, int64_t number) {
  if (number == AARCH64_GETPPID) dprintf(1, "%" PRIu64 "\n", instructions);
}

int qemu_plugin_install(uint64_t id) {
  qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
  qemu_plugin_register_vcpu_syscall_cb(id, on_syscall);
  return 0;
}
