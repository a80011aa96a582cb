/* Defines PAGE as the `struct page_file` array of FILES. */
    .section .data.rel.ro, "aw"
    .balign 8
    .globl PAGE
    .hidden PAGE
PAGE:
    .irp file, FILES
    .dc.a 1f, 2f, 3f
    .pushsection .rodata
1:  .asciz "\file"
2:  .incbin "\file"
3:  .popsection
    .endr
    .dc.a 0, 0, 0

    .section .note.GNU-stack, "", %progbits
