package jdk.internal.vm.annotation;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** For javac only. In a class of the boot loader, the JIT never inlines this method. */
@Retention(RetentionPolicy.RUNTIME)
public @interface DontInline {}
